//! The key bindings in force: the defaults, as changed by the config file.

use super::bindings::{Binding, TOPICS};
use super::command::KeyCommand;
use super::key::{Key, UnknownKey};

/// Which command each key gives.
#[derive(Clone)]
pub struct Keymap(Vec<BoundKey>);

#[derive(Clone)]
struct BoundKey {
    key: Key,
    command: KeyCommand,
}

/// Why an entry of `[keys]` in the config file is invalid.
#[derive(Debug, thiserror::Error)]
pub enum BindError {
    #[error("no key command is called `{0}`. The commands are {names}", names = command_names())]
    UnknownCommand(String),
    #[error(transparent)]
    UnknownKey(#[from] UnknownKey),
    #[error("ctrl-c always quits")]
    Interrupt,
}

impl Default for Keymap {
    fn default() -> Self {
        Self(
            bindings()
                .flat_map(|binding| {
                    binding.keys.iter().map(|key| BoundKey { key: *key, command: binding.command })
                })
                .collect(),
        )
    }
}

impl Keymap {
    /// Binds `keys` to the command `name` in place of its defaults, and unbinds them from any other
    /// command.
    pub fn bind(&mut self, name: &str, keys: &[String]) -> Result<(), BindError> {
        let binding = bindings().find(|binding| binding.name == name);
        let command = binding.ok_or_else(|| BindError::UnknownCommand(name.to_owned()))?.command;
        if command == KeyCommand::Interrupt || keys.iter().any(|key| key == "ctrl-c") {
            return Err(BindError::Interrupt);
        }
        let mut keys = keys.iter().map(|key| key.parse()).collect::<Result<Vec<Key>, _>>()?;
        keys.retain(|key| self.command(*key) != Some(KeyCommand::Interrupt));
        self.0.retain(|bound| bound.command != command && !keys.contains(&bound.key));
        self.0.extend(keys.into_iter().map(|key| BoundKey { key, command }));
        Ok(())
    }

    pub fn command(&self, key: Key) -> Option<KeyCommand> {
        self.0.iter().find(|bound| bound.key == key).map(|bound| bound.command)
    }

    pub fn names(&self, command: KeyCommand) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .filter(move |bound| bound.command == command)
            .map(|bound| bound.key.to_string())
    }

    /// The name of the command's first key.
    pub fn name(&self, command: KeyCommand) -> String {
        self.names(command).next().unwrap_or_else(|| "(no key)".to_owned())
    }
}

fn bindings() -> impl Iterator<Item = &'static Binding> {
    TOPICS.iter().flat_map(|topic| topic.bindings)
}

fn command_names() -> String {
    bindings().map(|binding| binding.name).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice() {
        for binding in bindings() {
            for key in binding.keys {
                assert_eq!(Keymap::default().command(*key), Some(binding.command), "{key}");
            }
        }
    }

    #[test]
    fn the_manual_has_the_key_table() {
        let row = |binding: &Binding| {
            let keys: Vec<_> = binding.keys.iter().map(|key| format!("`{key}`")).collect();
            format!("| {} | {} | `{}` |\n", keys.join(" "), binding.help, binding.name)
        };
        let topic = |topic: &super::super::Topic| {
            format!(
                "| **{}** | | |\n{}",
                topic.name,
                topic.bindings.iter().map(row).collect::<String>()
            )
        };
        let table: String = TOPICS.iter().map(topic).collect();
        assert!(
            include_str!("../../../docs/explorer.md").contains(&format!("| --- |\n{table}\n")),
            "docs/explorer.md needs:\n{table}"
        );
    }
}
