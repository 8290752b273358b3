//! The printed text of one change, which is parsed when its values are asked for.

use super::legacy;
use super::literal::Marker;
use super::opener::Opener;
use super::pair::Pair;
use super::parser::Parser;
use crate::plan::{Action, Body, Caveat, Excerpt, Sides};

/// The unparsed text of a change.
pub struct TextBody {
    /// The text from the header, if there is one, to the closing brace.
    pub text: Excerpt,
    /// The offset in `text` of the line that opens the values.
    pub values_at: usize,
    pub layout: Layout,
}

/// The syntax of the values in a change's text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A resource block, with the symbol that says on which sides the resource exists.
    Resource(Marker),
    Invocation,
    Output,
    /// The flat attributes of Terraform 0.11.
    Legacy {
        creates: bool,
    },
}

impl Layout {
    pub fn of(action: &Action) -> Self {
        match action {
            Action::Invoke => Self::Invocation,
            Action::Create | Action::Read => Self::Resource(Marker::Added),
            Action::Delete | Action::Forget => Self::Resource(Marker::Removed),
            _ => Self::Resource(Marker::Changed),
        }
    }
}

impl Body for TextBody {
    fn sides(&self) -> Sides {
        let mut parser = Parser::new(&self.text[self.values_at..]);
        let pair = match self.layout {
            Layout::Output => parser.output(),
            Layout::Resource(Marker::Changed) => Some(parser.block()),
            Layout::Resource(marker) => Some(parser.block().only(marker)),
            Layout::Invocation => Some(parser.block().take_entry("config").only(Marker::Added)),
            Layout::Legacy { creates } => return legacy::sides(&self.text, creates),
        };
        let opening = self.text[self.values_at..].lines().next().unwrap_or_default();
        let is_damaged = Opener::is_damaged(opening) && Opener::parse(opening).is_none();
        let caveat = parser.caveat.or((pair.is_none() || is_damaged).then_some(Caveat::Unparsed));
        let Pair { before, after, annotations } = pair.unwrap_or_default();
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        Sides { before, after, annotations, caveat }
    }

    fn may_hold_secrets(&self) -> bool {
        false
    }

    fn raw(&self) -> [&[u8]; 2] {
        [&[], self.text.as_bytes()]
    }

    fn original(&self) -> Option<&str> {
        Some(&self.text)
    }
}
