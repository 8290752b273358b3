//! The `Plan:` line, against which the listed changes are checked.

use std::fmt;

use crate::plan::{Action, Change, Subject};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub import: usize,
    pub add: usize,
    pub change: usize,
    pub destroy: usize,
    /// Terraform never counts these.
    pub forget: Option<usize>,
}

impl Summary {
    pub fn parse(line: &str) -> Option<Self> {
        let counts = line.strip_prefix("Plan: ")?.split('.').next()?;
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
        counts.contains(" to destroy").then_some(summary)
    }

    /// What the listed changes add up to, if that is not what this line says.
    pub fn disagreement(&self, changes: &[Change]) -> Option<Self> {
        let count = |test: fn(&Change) -> bool| {
            changes.iter().filter(|c| c.subject == Subject::Resource && test(c)).count()
        };
        let listed = Self {
            import: count(|c| c.import.is_some()),
            add: count(|c| matches!(c.action, Action::Create | Action::Replace(_))),
            change: count(|c| c.action == Action::Update),
            destroy: count(|c| c.action.destroys()),
            forget: self.forget.map(|_| count(|c| c.action == Action::Forget)),
        };
        // The engines differ in where they count a replacement that keeps the old object.
        let slack = count(|c| matches!(c.action, Action::Replace(how) if how.keeps_old_object()));
        let near = |a: usize, b: usize| a.abs_diff(b) <= slack;
        let agrees = (listed.import, listed.change) == (self.import, self.change)
            && near(listed.add, self.add)
            && near(listed.destroy, self.destroy)
            && near(listed.forget.unwrap_or(0), self.forget.unwrap_or(0));
        (!agrees).then_some(listed)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.import > 0 {
            write!(f, "{} to import, ", self.import)?;
        }
        write!(f, "{} to add, {} to change, {} to destroy", self.add, self.change, self.destroy)?;
        self.forget.map_or(Ok(()), |forget| write!(f, ", {forget} to forget"))
    }
}
