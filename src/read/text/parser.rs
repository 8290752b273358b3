//! Parses the printed diff of one change back into its old and new values.

use std::collections::HashSet;

use super::heredoc::{Heredoc, opens_heredoc};
use super::lines::Lines;
use super::literal::{self, DiffSymbol};
use super::pair::{Members, ValuePair, encoded, join_elements, join_sides, merge};
use crate::plan::{Map, Value, ValueProblem};

const DEPTH_LIMIT: usize = 100;

/// A recursive-descent parser that goes by brackets, not by indentation, which pasting often loses.
/// It skips a line that it cannot read, and sets `problem`.
pub struct Parser<'a> {
    lines: Lines<'a>,
    /// The current line, and what is left of it.
    line: &'a str,
    rest: &'a str,
    depth: usize,
    pub problem: Option<ValueProblem>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lines: Lines::new(text), line: "", rest: "", depth: 0, problem: None }
    }

    pub fn output(&mut self) -> Option<ValuePair> {
        let symbol = self.next_line()?;
        self.token(literal::name)?;
        if self.eat("=") { self.item(symbol) } else { None }
    }

    pub fn block(&mut self) -> ValuePair {
        match self.next_line() {
            Some(_) if self.rest.ends_with('}') => Members::default().into_pair(),
            _ => self.members(),
        }
    }

    /// Moves to the next line that is not blank.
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

    fn eat(&mut self, token: &str) -> bool {
        self.token(|rest| rest.strip_prefix(token).map(|rest| ((), rest))).is_some()
    }

    fn token<T>(&mut self, read: impl FnOnce(&'a str) -> Option<(T, &'a str)>) -> Option<T> {
        let (token, rest) = read(self.rest.trim_ascii_start())?;
        self.rest = rest.trim_ascii_start();
        Some(token)
    }

    /// Consumes a comment that ends the line, and returns it.
    fn comment(&mut self) -> &'a str {
        if self.eat("#") { std::mem::take(&mut self.rest) } else { "" }
    }

    /// Parses the members of an object, from after its opening brace to after the closing one.
    fn members(&mut self) -> ValuePair {
        let mut members = Members::default();
        let mut sensitivity = None;
        let mut hidden = false;
        while let Some(symbol) = self.next_line() {
            if self.eat("}") {
                break;
            } else if self.rest.starts_with('#') {
                let comment = self.comment();
                members.elided = members.elided.saturating_add(elided(comment).unwrap_or(0));
                hidden |= comment.starts_with("At least one attribute");
                sensitivity = SensitivityChange::parse(comment, sensitivity);
            } else if self.member(symbol, sensitivity.take(), &mut members).is_none() {
                self.problem = Some(ValueProblem::Unparsed);
            }
        }
        if hidden {
            ValuePair::hidden(Value::Sensitive, DiffSymbol::Changed)
        } else {
            members.into_pair()
        }
    }

    fn member(
        &mut self,
        symbol: DiffSymbol,
        how: Option<SensitivityChange>,
        into: &mut Members,
    ) -> Option<()> {
        let name = self.token(literal::name)?;
        if self.eat("=") {
            let pair = self.item(symbol)?;
            into.attributes.insert(name, how.and_then(SensitivityChange::pair).unwrap_or(pair));
        } else if let Some(label) = self.token(literal::quoted) {
            let mut labelled = Members::default();
            labelled.attributes.insert(label, self.item(symbol)?);
            merge(into.attributes.entry(name).or_default(), labelled.into_pair());
        } else if self.rest.starts_with(['{', '(']) {
            let mut block = self.item(symbol)?;
            block.before.take_if(|before| *before == Value::Unknown);
            into.blocks.entry(name).or_default().push(block);
        } else {
            return None;
        }
        Some(())
    }

    /// Parses the elements of a list, from after its opening bracket to after `close`.
    fn elements(&mut self, close: &str) -> Vec<ValuePair> {
        let mut elements = Vec::new();
        while let Some(symbol) = self.next_line() {
            if self.eat(close) {
                break;
            } else if self.rest.starts_with('#') {
                elements.extend(elided(self.comment()).map(|n| ValuePair::same(Value::Elided(n))));
            } else if let Some(element) = self.item(symbol) {
                elements.push(element);
            } else {
                self.problem = Some(ValueProblem::Unparsed);
            }
        }
        elements
    }

    /// Parses `VALUE` or `OLD -> NEW`, to the end of its last line.
    fn item(&mut self, symbol: DiffSymbol) -> Option<ValuePair> {
        let mut pair = self.value(symbol)?;
        // OpenTofu also prints this comment after the old value.
        let mut forces = self.eat("# forces replacement");
        if self.eat("->") {
            let new =
                self.value(if symbol == DiffSymbol::Same { symbol } else { DiffSymbol::Added })?;
            pair.after = new.after;
            pair.annotations.merge(new.annotations);
        } else if symbol == DiffSymbol::Changed && pair.after == Some(Value::Unknown) {
            pair.before = None;
        }
        self.eat(",");
        forces |= self.comment().contains("force");
        pair.annotations.forces_replacement |= forces;
        if !self.rest.is_empty() {
            self.problem = Some(ValueProblem::Unparsed);
        }
        Some(pair.only(symbol))
    }

    fn value(&mut self, symbol: DiffSymbol) -> Option<ValuePair> {
        if self.eat("{}") {
            return Some(ValuePair::same(Value::Map(Map::default())));
        } else if self.eat("[]") {
            return Some(ValuePair::same(Value::List(Vec::new())));
        }
        let opening = self.rest.split([' ', '#']).next().unwrap_or_default();
        if opening.starts_with("jsonencode(") && opening != "jsonencode(" {
            self.eat("jsonencode(");
            let empty = self.value(symbol).filter(|_| self.eat(")"))?;
            let respelt = self.rest.contains("whitespace");
            return Some(encoded(empty, respelt));
        }
        if !matches!(opening, "{" | "[" | "jsonencode(") && !opens_heredoc(opening) {
            return Some(match self.token(literal::scalar)? {
                Value::Sensitive(_) => ValuePair::hidden(Value::Sensitive, symbol),
                Value::PossiblySensitive(_) => ValuePair::hidden(Value::PossiblySensitive, symbol),
                plain => ValuePair::same(plain),
            });
        }
        if self.depth == DEPTH_LIMIT {
            return None;
        }
        self.eat(opening);
        let comment = self.comment();
        self.depth += 1;
        let mut pair = match opening {
            "{" => self.members(),
            "[" => join_elements(self.elements("]")),
            "jsonencode(" => encoded(join_sides(self.elements(")")), comment.contains("white")),
            _ => self.heredoc(symbol),
        };
        self.depth -= 1;
        pair.annotations.forces_replacement |= comment.contains("force");
        Some(pair)
    }

    fn heredoc(&mut self, symbol: DiffSymbol) -> ValuePair {
        let heredoc = Heredoc::read(self.line, &mut self.lines);
        self.rest = heredoc.end.unwrap_or_default();
        let edited = symbol == DiffSymbol::Changed && !self.rest.contains("->");
        let (mut before, mut after) = (String::new(), String::new());
        for (symbol, line) in heredoc.lines(edited) {
            for (text, absent) in
                [(&mut before, DiffSymbol::Added), (&mut after, DiffSymbol::Removed)]
            {
                if symbol != absent {
                    text.extend([&line, "\n"]);
                }
            }
        }
        // An edit to the ends of lines can be lost in a log, and must not pass for no edit.
        if before == after && heredoc.lines(edited).any(|(symbol, _)| symbol != DiffSymbol::Same) {
            self.problem = Some(ValueProblem::Unparsed);
        }
        let mut pair = ValuePair::new(Some(Value::String(before)), Some(Value::String(after)));
        if edited {
            let masked = |wanted| {
                let lines = heredoc.lines(edited).filter(move |(symbol, _)| *symbol == wanted);
                lines.map(|(_, line)| line).filter(|line| literal::has_mask(line))
            };
            let removed: HashSet<_> = masked(DiffSymbol::Removed).collect();
            pair.annotations.has_hidden_edit =
                masked(DiffSymbol::Added).any(|line| removed.contains(&line));
        }
        pair
    }
}

/// The count in `(3 unchanged attributes hidden)`.
fn elided(comment: &str) -> Option<usize> {
    comment.strip_prefix('(')?.split_once(" unchanged ")?.0.parse().ok()
}

/// Terraform's warning that the next attribute becomes sensitive or ceases to be.
#[derive(Clone, Copy)]
struct SensitivityChange {
    gains: bool,
    value_unchanged: bool,
}

impl SensitivityChange {
    /// Parses one line of the warning. It takes two lines, and `so_far` is the result for the
    /// first.
    fn parse(comment: &str, so_far: Option<Self>) -> Option<Self> {
        if comment.starts_with("Warning: this ") {
            return Some(Self { gains: !comment.contains("no longer"), value_unchanged: false });
        }
        so_far.map(|first| Self { value_unchanged: comment.ends_with("is unchanged."), ..first })
    }

    fn pair(self) -> Option<ValuePair> {
        let plain = Value::NotPrinted(None);
        let secret = Value::Sensitive(Box::new(plain.clone()));
        let (before, after) = if self.gains { (plain, secret) } else { (secret, plain) };
        self.value_unchanged.then(|| ValuePair::new(Some(before), Some(after)))
    }
}
