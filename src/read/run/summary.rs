//! The `Plan:` line of plan text. The listed changes are checked against it, to notice any that
//! were lost.

use std::fmt;

use crate::plan::{Action, Change, ResourceMode, Section};

/// The counts of a `Plan:` line, or the same counts of some changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlanSummary {
    pub import: usize,
    pub add: usize,
    pub change: usize,
    pub destroy: usize,
    /// `None` if the line has no such count. Only OpenTofu prints one.
    pub forget: Option<usize>,
    /// How many replacements keep the old object. Terraform and OpenTofu count those differently,
    /// so the counts may be off by this much. It is zero for a parsed line.
    pub tolerance: usize,
}

impl PlanSummary {
    /// Parses a line such as `Plan: 1 to add, 0 to change, 2 to destroy.`
    pub fn parse(line: &str) -> Option<Self> {
        let counts = line.strip_prefix("Plan: ")?.trim_start().split('.').next()?;
        let mut summary = Self::default();
        for count in counts.split(',') {
            let (number, verb) = count.trim().split_once(" to ")?;
            let number = number.parse().ok()?;
            match verb {
                "import" => summary.import = number,
                "add" => summary.add = number,
                "change" => summary.change = number,
                "destroy" => summary.destroy = number,
                "forget" => summary.forget = Some(number),
                _ => {}
            }
        }
        // Every such line has this count, so one without it was cut off.
        counts.contains(" to destroy").then_some(summary)
    }

    pub fn from_changes(changes: &[Change]) -> Self {
        let mut listed = Self { forget: Some(0), ..Self::default() };
        for change in changes {
            listed.count(change);
        }
        listed
    }

    /// Adds `change` to the counts, as Terraform would.
    pub fn count(&mut self, change: &Change) {
        if change.section != Section::Resource {
            return;
        }
        let action = &change.action;
        self.import += usize::from(change.import.is_some());
        self.add += usize::from(matches!(action, Action::Create | Action::Replace(_)));
        self.change += usize::from(*action == Action::Update);
        self.destroy +=
            usize::from(action.destroys() && change.address.mode() != ResourceMode::Data);
        self.forget = self.forget.map(|count| count + usize::from(*action == Action::Forget));
        self.tolerance +=
            usize::from(matches!(action, Action::Replace(order) if order.keeps_old_object()));
    }

    /// Whether this `Plan:` line agrees with the counts of the `listed` changes.
    pub fn agrees_with(&self, listed: &Self) -> bool {
        let near = |a: usize, b: usize| a.abs_diff(b) <= listed.tolerance;
        (listed.import, listed.change) == (self.import, self.change)
            && near(listed.add, self.add)
            && near(listed.destroy, self.destroy)
            && self.forget.zip(listed.forget).is_none_or(|(stated, listed)| near(stated, listed))
    }
}

impl fmt::Display for PlanSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.import > 0 {
            write!(f, "{} to import, ", self.import)?;
        }
        write!(f, "{} to add, {} to change, {} to destroy", self.add, self.change, self.destroy)?;
        if let Some(forget @ 1..) = self.forget {
            write!(f, ", {forget} to forget")?;
        }
        Ok(())
    }
}
