//! Parses the printed diff of one change back into its old and new values.

use std::collections::HashSet;

use super::heredoc::{Heredoc, opens_heredoc};
use super::lines::Lines;
use super::literal::{self, DiffSymbol};
use super::pair::{Members, ValuePair, join_elements, join_sides, json_encoded, merge_labelled};
use crate::plan::{Map, Value, ValueProblem};

/// How deeply values may nest. It keeps the recursion from overflowing.
const DEPTH_LIMIT: usize = 100;

/// A recursive-descent parser that goes by brackets, not by indentation, which pasting often loses.
/// It skips a line that it cannot read, and sets `problem`.
pub struct Parser<'a> {
    lines: Lines<'a>,
    /// The current line.
    line: &'a str,
    /// The part of `line` that has not been consumed.
    rest: &'a str,
    depth: usize,
    pub problem: Option<ValueProblem>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lines: Lines::new(text), line: "", rest: "", depth: 0, problem: None }
    }

    /// Parses an output, such as `~ name = "a" -> "b"`.
    pub fn parse_output(&mut self) -> Option<ValuePair> {
        let symbol = self.next_line()?;
        self.eat_with(literal::name)?;
        if self.eat("=") { self.parse_pair(symbol) } else { None }
    }

    /// Parses the block of a resource, from the line that opens it.
    pub fn parse_block(&mut self) -> ValuePair {
        match self.next_line() {
            // The block is empty: `resource "a" "b" {}`.
            Some(_) if self.rest.ends_with('}') => Members::default().into_pair(),
            _ => self.parse_members(),
        }
    }

    /// Moves to the next line that is not blank, and consumes its diff symbol.
    fn next_line(&mut self) -> Option<DiffSymbol> {
        self.lines.skip_blank();
        self.rest = "";
        let Some(line) = self.lines.next() else {
            self.problem.get_or_insert(ValueProblem::CutOff);
            return None;
        };
        let (symbol, rest) = DiffSymbol::split(line);
        (self.line, self.rest) = (line, rest.trim_end());
        Some(symbol)
    }

    /// Consumes `token` if it comes next on the line.
    fn eat(&mut self, token: &str) -> bool {
        self.eat_with(|rest| rest.strip_prefix(token).map(|rest| ((), rest))).is_some()
    }

    /// Consumes what `read` finds next on the line. `read` returns that, and the text after it.
    fn eat_with<T>(&mut self, read: impl FnOnce(&'a str) -> Option<(T, &'a str)>) -> Option<T> {
        let (token, rest) = read(self.rest.trim_ascii_start())?;
        self.rest = rest.trim_ascii_start();
        Some(token)
    }

    /// Consumes a comment that ends the line, and returns it.
    fn eat_comment(&mut self) -> &'a str {
        if self.eat("#") { std::mem::take(&mut self.rest) } else { "" }
    }

    /// Parses the members of an object, from after its opening brace to after the closing one.
    fn parse_members(&mut self) -> ValuePair {
        let mut members = Members::default();
        let mut sensitivity = None;
        let mut is_sensitive_block = false;
        while let Some(symbol) = self.next_line() {
            if self.eat("}") {
                break;
            } else if self.rest.starts_with('#') {
                let comment = self.eat_comment();
                members.elided = members.elided.saturating_add(elided_count(comment).unwrap_or(0));
                // "At least one attribute in this block is (or was) sensitive".
                is_sensitive_block |= comment.starts_with("At least one attribute");
                sensitivity = SensitivityChange::parse(comment, sensitivity);
            } else if self.parse_member(symbol, sensitivity.take(), &mut members).is_none() {
                self.problem = Some(ValueProblem::Unparsed);
            }
        }
        if is_sensitive_block {
            ValuePair::hidden(Value::Sensitive, DiffSymbol::Changed)
        } else {
            members.into_pair()
        }
    }

    /// Parses one attribute or nested block, and adds it to `members`. `None` if the line is
    /// neither.
    fn parse_member(
        &mut self,
        symbol: DiffSymbol,
        sensitivity: Option<SensitivityChange>,
        members: &mut Members,
    ) -> Option<()> {
        let name = self.eat_with(literal::name)?;
        if self.eat("=") {
            let pair = self.parse_pair(symbol)?;
            members.attributes.insert(
                name,
                sensitivity.and_then(SensitivityChange::unchanged_value_pair).unwrap_or(pair),
            );
        } else if let Some(label) = self.eat_with(literal::quoted) {
            // `name "label" { … }` is one entry of a map of blocks.
            let mut labelled = Members::default();
            labelled.attributes.insert(label, self.parse_pair(symbol)?);
            merge_labelled(members.attributes.entry(name).or_default(), labelled.into_pair());
        } else if self.rest.starts_with(['{', '(']) {
            let mut block = self.parse_pair(symbol)?;
            // `name (known after apply)` says nothing about the old blocks.
            block.before.take_if(|before| *before == Value::Unknown);
            members.blocks.entry(name).or_default().push(block);
        } else {
            return None;
        }
        Some(())
    }

    /// Parses the elements of a list, from after its opening bracket to after `close`.
    fn parse_elements(&mut self, close: &str) -> Vec<ValuePair> {
        let mut elements = Vec::new();
        while let Some(symbol) = self.next_line() {
            if self.eat(close) {
                break;
            } else if self.rest.starts_with('#') {
                elements.extend(
                    elided_count(self.eat_comment()).map(|n| ValuePair::same(Value::Elided(n))),
                );
            } else if let Some(element) = self.parse_pair(symbol) {
                elements.push(element);
            } else {
                self.problem = Some(ValueProblem::Unparsed);
            }
        }
        elements
    }

    /// Parses `VALUE` or `OLD -> NEW`, to the end of its last line.
    fn parse_pair(&mut self, symbol: DiffSymbol) -> Option<ValuePair> {
        let mut pair = self.parse_value(symbol)?;
        // OpenTofu also prints this comment after the old value.
        let mut forces_replacement = self.eat("# forces replacement");
        if self.eat("->") {
            // The value after the arrow is all new, so no part of it is an edit.
            let new = self.parse_value(if symbol == DiffSymbol::Same {
                symbol
            } else {
                DiffSymbol::Added
            })?;
            pair.after = new.after;
            pair.annotations.merge(new.annotations);
        } else if symbol == DiffSymbol::Changed && pair.after == Some(Value::Unknown) {
            // `~ id = (known after apply)` prints no old value.
            pair.before = None;
        }
        self.eat(",");
        // This matches `# whitespace changes force replacement` too.
        forces_replacement |= self.eat_comment().contains("force");
        pair.annotations.forces_replacement |= forces_replacement;
        if !self.rest.is_empty() {
            self.problem = Some(ValueProblem::Unparsed);
        }
        Some(pair.with_symbol(symbol))
    }

    /// Parses one value, which may span lines. `symbol` is the diff symbol in front of it.
    fn parse_value(&mut self, symbol: DiffSymbol) -> Option<ValuePair> {
        if self.eat("{}") {
            return Some(ValuePair::same(Value::Map(Map::default())));
        } else if self.eat("[]") {
            return Some(ValuePair::same(Value::List(Vec::new())));
        }
        let opening = self.rest.split([' ', '#']).next().unwrap_or_default();
        // Only an empty document is printed on one line: `jsonencode({})`.
        if opening.starts_with("jsonencode(") && opening != "jsonencode(" {
            self.eat("jsonencode(");
            let empty = self.parse_value(symbol).filter(|_| self.eat(")"))?;
            let whitespace_changed = self.rest.contains("whitespace");
            return Some(json_encoded(empty, whitespace_changed));
        }
        // Whatever opens no brackets and no heredoc is a scalar.
        if !matches!(opening, "{" | "[" | "jsonencode(") && !opens_heredoc(opening) {
            return Some(match self.eat_with(literal::scalar)? {
                Value::Sensitive(_) => ValuePair::hidden(Value::Sensitive, symbol),
                Value::PossiblySensitive(_) => ValuePair::hidden(Value::PossiblySensitive, symbol),
                plain => ValuePair::same(plain),
            });
        }
        if self.depth == DEPTH_LIMIT {
            return None;
        }
        self.eat(opening);
        let comment = self.eat_comment();
        self.depth += 1;
        let mut pair = match opening {
            "{" => self.parse_members(),
            "[" => join_elements(self.parse_elements("]")),
            "jsonencode(" => {
                let whitespace_changed = comment.contains("white");
                json_encoded(join_sides(self.parse_elements(")")), whitespace_changed)
            }
            _ => self.parse_heredoc(symbol),
        };
        self.depth -= 1;
        pair.annotations.forces_replacement |= comment.contains("force");
        Some(pair)
    }

    /// Parses the heredoc that the current line opens.
    fn parse_heredoc(&mut self, symbol: DiffSymbol) -> ValuePair {
        let heredoc = Heredoc::read(self.line, &mut self.lines);
        self.rest = heredoc.after_end.unwrap_or_default();
        // With `EOT -> NEW` the heredoc is only the old value, and its lines have no diff symbols.
        let has_symbols = symbol == DiffSymbol::Changed && !self.rest.contains("->");
        let (mut before, mut after) = (String::new(), String::new());
        for (symbol, line) in heredoc.lines(has_symbols) {
            for (text, other_side_only) in
                [(&mut before, DiffSymbol::Added), (&mut after, DiffSymbol::Removed)]
            {
                if symbol != other_side_only {
                    text.extend([&line, "\n"]);
                }
            }
        }
        // An edit to the ends of lines can be lost in a log, and must not pass for no edit.
        if before == after
            && heredoc.lines(has_symbols).any(|(symbol, _)| symbol != DiffSymbol::Same)
        {
            self.problem = Some(ValueProblem::Unparsed);
        }
        let mut pair = ValuePair::new(Some(Value::String(before)), Some(Value::String(after)));
        if has_symbols {
            // `- key: ***` and `+ key: ***` differ only in what a CI system has masked.
            let masked_lines = |wanted| {
                let lines = heredoc.lines(has_symbols).filter(move |(symbol, _)| *symbol == wanted);
                lines.map(|(_, line)| line).filter(|line| literal::has_ci_mask(line))
            };
            let removed: HashSet<_> = masked_lines(DiffSymbol::Removed).collect();
            pair.annotations.has_unprinted_edit =
                masked_lines(DiffSymbol::Added).any(|line| removed.contains(&line));
        }
        pair
    }
}

/// The count in `(3 unchanged attributes hidden)`.
fn elided_count(comment: &str) -> Option<usize> {
    comment.strip_prefix('(')?.split_once(" unchanged ")?.0.parse().ok()
}

/// Terraform's warning that the next attribute becomes sensitive or ceases to be.
#[derive(Clone, Copy)]
struct SensitivityChange {
    /// False if the attribute ceases to be sensitive.
    becomes_sensitive: bool,
    value_unchanged: bool,
}

impl SensitivityChange {
    /// Parses one line of the warning. It takes two lines, and `so_far` is the result for the
    /// first.
    fn parse(comment: &str, so_far: Option<Self>) -> Option<Self> {
        if comment.starts_with("Warning: this ") {
            return Some(Self {
                becomes_sensitive: !comment.contains("no longer"),
                value_unchanged: false,
            });
        }
        so_far.map(|first| Self { value_unchanged: comment.ends_with("is unchanged."), ..first })
    }

    /// The two sides of an attribute of which only the sensitivity changes. `None` if its value
    /// changes too.
    fn unchanged_value_pair(self) -> Option<ValuePair> {
        let plain = Value::NotPrinted(None);
        let secret = Value::Sensitive(Box::new(plain.clone()));
        let (before, after) =
            if self.becomes_sensitive { (plain, secret) } else { (secret, plain) };
        self.value_unchanged.then(|| ValuePair::new(Some(before), Some(after)))
    }
}
