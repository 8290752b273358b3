//! The printed text of one change, which is parsed when its values are asked for.

use super::block_start::BlockStart;
use super::legacy;
use super::literal::DiffSymbol;
use super::pair::ValuePair;
use super::parser::Parser;
use crate::plan::{Action, BeforeAfter, LazyValues, SharedStr, ValueProblem};

/// The unparsed text of a change.
pub struct TextValues {
    /// The text from the header, if there is one, to the closing brace.
    pub text: SharedStr,
    /// The offset in `text` of the line that opens the values.
    pub values_at: usize,
    pub layout: ValuesLayout,
}

/// The syntax of the values in a change's text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValuesLayout {
    /// A resource block. With `Added` it has only a new side, and with `Removed` only an old one.
    Resource(DiffSymbol),
    /// An `action` block, whose values are in its `config`.
    Invocation,
    /// `name = VALUE`.
    Output,
    /// The flat attributes of Terraform 0.11.
    Legacy {
        /// Whether the resource is created or read, and so has no old side.
        creates: bool,
    },
}

impl ValuesLayout {
    pub fn new(action: &Action) -> Self {
        match action {
            Action::Invoke => Self::Invocation,
            Action::Create | Action::Read => Self::Resource(DiffSymbol::Added),
            Action::Delete | Action::Forget => Self::Resource(DiffSymbol::Removed),
            _ => Self::Resource(DiffSymbol::Changed),
        }
    }
}

impl LazyValues for TextValues {
    fn parse(&self) -> BeforeAfter {
        let mut parser = Parser::new(&self.text[self.values_at..]);
        let pair = match self.layout {
            ValuesLayout::Output => parser.parse_output(),
            ValuesLayout::Resource(DiffSymbol::Changed) => Some(parser.parse_block()),
            ValuesLayout::Resource(symbol) => Some(parser.parse_block().with_symbol(symbol)),
            ValuesLayout::Invocation => {
                Some(parser.parse_block().into_entry("config").with_symbol(DiffSymbol::Added))
            }
            ValuesLayout::Legacy { creates } => return legacy::parse_values(&self.text, creates),
        };
        let opening = self.text[self.values_at..].lines().next().unwrap_or_default();
        let is_damaged = BlockStart::resembles(opening) && BlockStart::parse(opening).is_none();
        let problem =
            parser.problem.or((pair.is_none() || is_damaged).then_some(ValueProblem::Unparsed));
        let ValuePair { before, after, annotations } = pair.unwrap_or_default();
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        BeforeAfter { before, after, annotations, problem }
    }

    fn may_hold_secrets(&self) -> bool {
        // Terraform prints `(sensitive value)` in place of each value that it flags.
        false
    }

    fn raw(&self) -> [&[u8]; 2] {
        [&[], self.text.as_bytes()]
    }

    fn original_text(&self) -> Option<&str> {
        Some(&self.text)
    }
}
