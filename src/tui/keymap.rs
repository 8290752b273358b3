//! The keys in force: those of the table, as the config file has changed them.

use super::keys::{Action, Binding, Key, TOPICS};

const NAMED_KEYS: [Key; 14] = [
    Key::Char(' '),
    Key::Enter,
    Key::Esc,
    Key::Tab,
    Key::Backspace,
    Key::Delete,
    Key::Up,
    Key::Down,
    Key::Left,
    Key::Right,
    Key::PageUp,
    Key::PageDown,
    Key::Home,
    Key::End,
];

#[derive(Clone)]
pub struct Keymap(Vec<Bound>);

#[derive(Clone)]
struct Bound {
    key: Key,
    action: Action,
}

impl Default for Keymap {
    fn default() -> Self {
        Self(
            bindings()
                .flat_map(|binding| {
                    binding.keys.iter().map(|key| Bound { key: *key, action: binding.action })
                })
                .collect(),
        )
    }
}

impl Keymap {
    /// Gives an action these keys in place of its own, taking them from any other.
    pub fn bind(&mut self, name: &str, keys: &[String]) -> Result<(), String> {
        let names = || bindings().map(|binding| binding.name).collect::<Vec<_>>().join(", ");
        let binding = bindings().find(|binding| binding.name == name);
        let action = binding
            .ok_or_else(|| format!("no action is called `{name}`. The actions are {}", names()))?
            .action;
        let keys = keys.iter().map(|name| key_named(name)).collect::<Result<Vec<_>, _>>()?;
        if action == Action::Interrupt || keys.contains(&Key::Ctrl('c')) {
            return Err("ctrl-c always quits".to_owned());
        }
        self.0.retain(|bound| bound.action != action && !keys.contains(&bound.key));
        self.0.extend(keys.into_iter().map(|key| Bound { key, action }));
        Ok(())
    }

    pub(super) fn action(&self, key: Key) -> Option<Action> {
        self.0.iter().find(|bound| bound.key == key).map(|bound| bound.action)
    }

    pub(super) fn names(&self, action: Action) -> impl Iterator<Item = String> {
        self.0.iter().filter(move |bound| bound.action == action).map(|bound| bound.key.to_string())
    }

    /// The name of the action's first key.
    pub(super) fn name(&self, action: Action) -> String {
        self.names(action).next().unwrap_or_else(|| "(no key)".to_owned())
    }
}

fn bindings() -> impl Iterator<Item = &'static Binding> {
    TOPICS.iter().flat_map(|topic| topic.bindings)
}

fn key_named(name: &str) -> Result<Key, String> {
    let named = NAMED_KEYS.into_iter().find(|key| key.to_string() == name);
    let control = name.strip_prefix("ctrl-").and_then(|letter| letter.parse().ok()).map(Key::Ctrl);
    let key = named.or(control).or(name.parse().ok().map(Key::Char));
    key.ok_or_else(|| format!("`{name}` is no key. Give one character, ctrl- and a letter, or a name such as space or pgdn"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice() {
        for binding in bindings() {
            for key in binding.keys {
                assert_eq!(Keymap::default().action(*key), Some(binding.action), "{key}");
            }
        }
    }

    #[test]
    fn the_manual_has_the_key_table() {
        let row = |binding: &Binding| {
            let keys: Vec<_> = binding.keys.iter().map(|key| format!("`{key}`")).collect();
            format!("| {} | {} | `{}` |\n", keys.join(" "), binding.help, binding.name)
        };
        let topic = |topic: &super::super::keys::Topic| {
            format!(
                "| **{}** | | |\n{}",
                topic.name,
                topic.bindings.iter().map(row).collect::<String>()
            )
        };
        let table: String = TOPICS.iter().map(topic).collect();
        assert!(
            include_str!("../../docs/explorer.md").contains(&format!("| --- |\n{table}\n")),
            "docs/explorer.md needs:\n{table}"
        );
    }
}
