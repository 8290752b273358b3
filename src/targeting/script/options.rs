//! The options with which the user made the reviewed plan, and which commands of the script need
//! each again.

use std::path::Path;

use crate::os::slash_path;
use crate::plan::{Action, Engine, PlanMode, Section, Stack};
use crate::read::source;

const VARIABLE_OPTIONS: &[&str] = &["var", "var-file"];

const TARGETING_OPTIONS: &[&str] = &["target", "target-file", "exclude", "exclude-file"];

/// Options that ask for a change, and so must not be given again once that is applied.
const REQUEST_OPTIONS: &[&str] = &["replace", "invoke"];

/// Options that the script sets itself, or that would keep it from running.
const DROPPED_OPTIONS: &[&str] =
    &["out", "json", "detailed-exitcode", "auto-approve", "generate-config-out"];

/// Options that `apply` takes too, and that a saved plan does not record.
const SHARED_WITH_APPLY: &[&str] = &[
    "parallelism",
    "lock",
    "lock-timeout",
    "input",
    "no-color",
    "compact-warnings",
    "concise",
    "state",
];

/// The words after `--` on tfsift's command line, such as `-var-file=prod.tfvars`.
#[derive(Clone, Default)]
pub struct PlanOptions(pub Vec<String>);

impl PlanOptions {
    /// The options for the script's `plan`. `with_targets` keeps the user's own targets, for a plan
    /// to which the script adds none.
    pub fn for_plan(&self, with_targets: bool) -> Vec<String> {
        self.filter_by_name(|name| {
            !DROPPED_OPTIONS.contains(&name)
                && !REQUEST_OPTIONS.contains(&name)
                && (with_targets || !TARGETING_OPTIONS.contains(&name))
        })
    }

    /// The options for the script's `apply`. `with_variables` keeps `-var` and `-var-file`.
    pub fn for_apply(&self, with_variables: bool) -> Vec<String> {
        self.filter_by_name(|name| {
            SHARED_WITH_APPLY.contains(&name) || with_variables && VARIABLE_OPTIONS.contains(&name)
        })
    }

    pub fn variables(&self) -> Vec<String> {
        self.filter_by_name(|name| VARIABLE_OPTIONS.contains(&name))
    }

    /// Each `-replace` and `-invoke`.
    pub fn requests(&self) -> Vec<String> {
        self.filter_by_name(|name| REQUEST_OPTIONS.contains(&name))
    }

    /// The planning mode that the options ask for.
    pub fn mode(&self) -> PlanMode {
        match (self.is_on("destroy"), self.is_on("refresh-only")) {
            (true, _) => PlanMode::Destroy,
            (_, true) => PlanMode::RefreshOnly,
            _ => PlanMode::Normal,
        }
    }

    pub fn has_targets(&self) -> bool {
        !self.filter_by_name(|name| TARGETING_OPTIONS.contains(&name)).is_empty()
    }

    /// The options that are not passed on, such as `-out`.
    pub fn dropped(&self) -> Vec<String> {
        self.filter_by_name(|name| DROPPED_OPTIONS.contains(&name))
    }

    /// An option that `stack` was not planned with, and that would have given it other changes.
    pub fn contradicting(&self, stack: &Stack) -> Option<&'static str> {
        // An encrypted plan states neither its mode nor its targets.
        let is_stated = stack.format.is_saved_plan();
        let is_in = |mode| if is_stated { stack.mode == mode } else { could_be_in(mode, stack) };
        match self.mode() {
            mode @ PlanMode::Destroy if !is_in(mode) => Some("-destroy"),
            mode @ PlanMode::RefreshOnly if !is_in(mode) => Some("-refresh-only"),
            _ => (is_stated && self.has_targets() && !stack.targeted)
                .then_some("-target or -exclude"),
        }
    }

    fn is_on(&self, flag: &str) -> bool {
        self.filter_by_name(|name| name == flag).iter().any(|word| !word.ends_with("=false"))
    }

    /// The options whose names pass `is_wanted_name`, with their values. A value may be a word of
    /// its own, as in `-var size=2`.
    fn filter_by_name(&self, is_wanted_name: impl Fn(&str) -> bool) -> Vec<String> {
        let options = self.0.chunk_by(|_, next| !next.starts_with('-'));
        let is_wanted = |words: &&[String]| {
            is_wanted_name(words[0].trim_start_matches('-').split('=').next().unwrap_or_default())
        };
        options.filter(is_wanted).flatten().cloned().collect()
    }
}

/// Whether a plan in `mode` can have the resource changes of `stack`.
fn could_be_in(mode: PlanMode, stack: &Stack) -> bool {
    let mut resources = stack.changes.iter().filter(|change| change.section == Section::Resource);
    resources.all(|change| match change.action {
        Action::NoOp | Action::Read => true,
        Action::Delete | Action::Forget => mode != PlanMode::RefreshOnly,
        _ => mode == PlanMode::Normal,
    })
}

/// The last options of a `plan` that is saved in `file`. With `-detailed-exitcode` in `TF_CLI_ARGS`,
/// a plan that has changes would look like a failure.
pub fn saving_options(file: &Path) -> [String; 2] {
    ["-detailed-exitcode=false".to_owned(), format!("-out={}", slash_path(file))]
}

/// Whether the `apply` of `stack`, which was planned in `folder`, is given variables. OpenTofu may
/// need them to open a plan or a backend, and no plan holds the ephemeral ones. Terraform before
/// 1.10 refuses them.
pub fn apply_takes_variables(stack: &Stack, folder: &Path) -> bool {
    stack.engine == Engine::OpenTofu || !source::ephemeral_variables(stack, folder).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_option_goes_where_it_belongs() {
        let words = "-var a=1 --target x.y -out=p -lock=false -refresh=false --var-file=f -json";
        let options = PlanOptions(words.split(' ').map(str::to_owned).collect());
        let plan = "-var a=1 -lock=false -refresh=false --var-file=f";
        assert_eq!(options.for_plan(false).join(" "), plan);
        assert!(options.for_plan(true).join(" ").contains("--target x.y"));
        assert_eq!(options.for_apply(false), ["-lock=false"]);
        assert_eq!(options.for_apply(true).join(" "), "-var a=1 -lock=false --var-file=f");
    }
}
