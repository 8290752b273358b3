//! The tabs above the tree, one for each of the main views.

use super::value_enum;
use crate::analysis::GroupBy;
use crate::render::{Line, Tone, capitalised};

const VIEWS: [GroupBy; 5] =
    [GroupBy::Module, GroupBy::Cause, GroupBy::SameEdit, GroupBy::Risk, GroupBy::Access];

/// The columns of a tab besides its name: a space on each side, and the bar before the next.
const PADDING: usize = 3;

/// The tab after that of `view`.
pub fn next(view: GroupBy) -> GroupBy {
    VIEWS.into_iter().skip_while(|each| *each != view).nth(1).unwrap_or(VIEWS[0])
}

pub struct Tabs {
    views: Vec<GroupBy>,
    current: GroupBy,
}

impl Tabs {
    /// The tabs that fit in `width` columns. The `current` view always has one.
    pub fn new(current: GroupBy, width: usize) -> Self {
        let mut views =
            Vec::from_iter(VIEWS.into_iter().chain((!VIEWS.contains(&current)).then_some(current)));
        while views.iter().map(|view| name(*view).len() + PADDING).sum::<usize>() > width + 1
            && let Some(last) = views.iter().rposition(|view| *view != current)
        {
            views.remove(last);
        }
        Self { views, current }
    }

    pub fn line(&self, has_focus: bool) -> Line {
        let tab = |view: &GroupBy| {
            let style = match *view == self.current {
                true if has_focus => Tone::Focus.bold(),
                true => Tone::Plain.bold(),
                false => Tone::Muted.into(),
            };
            Line::styled(&format!(" {} ", name(*view)), style)
        };
        let tabs = self.views.iter().map(tab);
        tabs.reduce(|line, tab| line.with("│", Tone::Muted).then(tab)).unwrap_or_default()
    }

    /// The view whose tab is at `column` of the line.
    pub fn at(&self, column: usize) -> Option<GroupBy> {
        let mut end = 0;
        self.views.iter().copied().find(|view| {
            end += name(*view).len() + PADDING;
            column < end
        })
    }
}

fn name(view: GroupBy) -> String {
    capitalised(&value_enum::name(&view).replace('-', " "))
}
