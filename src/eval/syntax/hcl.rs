//! Converts the trees of hcl-edit into `Node`s. Splats and template directives become loops and
//! conditionals.

use std::ops::Range;
use std::rc::Rc;

use hcl_edit::expr::{Expression, ForExpr, ObjectKey, TraversalOperator};
use hcl_edit::structure::{Attribute, Block, Body};
use hcl_edit::template::{Directive, Element, ForDirective, IfDirective, Strip, Template};
use hcl_edit::{Decorated, Span, parser};

use super::{Expr, File, Op, SPLAT_ELEMENT};
use crate::plan::Value;

/// Converts what was parsed from one file.
pub struct Converter<'a> {
    pub file: &'a Rc<File>,
    /// The place of every node, for a text that is not a slice of the file: a string of JSON.
    pub place: Option<Range<usize>>,
}

/// Whether the space at each end of a template is stripped by a `~` outside it.
#[derive(Clone, Copy, Default)]
struct Stripped {
    start: bool,
    end: bool,
}

/// The content of a file for `templatefile`.
pub fn parse_template(file: &Rc<File>) -> Option<Expr> {
    let template = parser::parse_template(&file.text).ok()?;
    let converter = Converter { file, place: None };
    Some(converter.template(&template, Stripped::default(), 0..file.text.len()))
}

/// The content of a plain file, as a template of its lines.
pub fn parse_text(file: &Rc<File>) -> Expr {
    let (converter, bytes) = (Converter { file, place: None }, 0..file.text.len());
    file.node(Op::Template, converter.lines(&file.text, Stripped::default(), bytes.clone()), bytes)
}

impl Converter<'_> {
    pub fn bytes(&self, syntax: &impl Span) -> Range<usize> {
        self.place.clone().or_else(|| syntax.span()).unwrap_or_default()
    }

    fn node(&self, op: Op, args: Vec<Expr>, bytes: Range<usize>) -> Expr {
        self.file.node(op, args, self.place.clone().unwrap_or(bytes))
    }

    fn literal(&self, value: Value, bytes: Range<usize>) -> Expr {
        self.node(Op::Literal(value), Vec::new(), bytes)
    }

    pub fn argument(&self, name: &str, attribute: &Attribute) -> Expr {
        self.file.entry(name, self.expression(&attribute.value), self.bytes(attribute))
    }

    /// The content of a block. All nested blocks of one type are one entry.
    pub fn body(&self, body: &Body, bytes: Range<usize>) -> Expr {
        let mut entries: Vec<_> =
            body.attributes().map(|attribute| self.argument(&attribute.key, attribute)).collect();
        let mut by_type: Vec<(&str, Vec<Expr>)> = Vec::new();
        for (name, block) in body.blocks().map(|block| self.nested_block(block)) {
            match by_type.iter_mut().find(|(other, _)| *other == name) {
                Some((_, blocks)) => blocks.push(block),
                None => by_type.push((name, vec![block])),
            }
        }
        for (name, blocks) in by_type {
            let bytes = blocks[0].bytes.start..blocks[blocks.len() - 1].bytes.end;
            let blocks = self.node(Op::Blocks, blocks, bytes.clone());
            entries.push(self.file.entry(name, blocks, bytes));
        }
        self.node(Op::Body, entries, bytes)
    }

    fn nested_block<'b>(&self, block: &'b Block) -> (&'b str, Expr) {
        let argument = |name| block.body.get_attribute(name).map(|attribute| &attribute.value);
        let content = block.body.get_blocks("content").next();
        match (block.ident.as_str(), block.labels.first(), argument("for_each"), content) {
            ("dynamic", Some(label), Some(collection), Some(content)) => {
                let iterator = argument("iterator").and_then(Expression::as_variable);
                let iterator = iterator.map_or(label.as_str(), |name| name.as_str()).to_owned();
                let args = vec![
                    self.expression(collection),
                    self.body(&content.body, self.bytes(content)),
                ];
                (label.as_str(), self.node(Op::Dynamic { iterator }, args, self.bytes(block)))
            }
            (name, ..) => (name, self.body(&block.body, self.bytes(block))),
        }
    }

    pub fn expression(&self, expression: &Expression) -> Expr {
        self.expression_at(expression, self.bytes(expression))
    }

    fn expression_at(&self, expression: &Expression, bytes: Range<usize>) -> Expr {
        let each = |parts: &[&Expression]| parts.iter().map(|part| self.expression(part)).collect();
        let (op, args) = match expression {
            Expression::Null(_) => (Op::Literal(Value::Null), vec![]),
            Expression::Bool(flag) => (Op::Literal(Value::Bool(*flag.value())), vec![]),
            Expression::Number(n) => (Op::Literal(Value::Number(n.value().to_string())), vec![]),
            Expression::String(text) => (Op::Literal(Value::String(text.value().clone())), vec![]),
            Expression::Variable(name) => (Op::Name(name.as_str().to_owned()), vec![]),
            Expression::Array(elements) => (Op::Tuple, each(&Vec::from_iter(elements))),
            Expression::Object(object) => {
                (Op::Object, object.iter().map(|(k, v)| self.entry(k, v.expr())).collect())
            }
            // The node keeps its parentheses, so that the text of its parent is an expression.
            Expression::Parenthesis(inner) => return self.expression_at(inner.inner(), bytes),
            Expression::StringTemplate(template) => return self.string(template, bytes),
            Expression::HeredocTemplate(heredoc) => {
                let template = self.template(&heredoc.template, Stripped::default(), bytes.clone());
                // hcl-edit and the engines unindent differently around a `~` or a tab.
                let source = self.file.text.get(bytes.clone()).unwrap_or_default();
                let differs = ["~}", "{~", "\n\t"].iter().any(|text| source.contains(text));
                if !(source.starts_with("<<-") && differs) {
                    return template;
                }
                (Op::Guess, vec![template])
            }
            Expression::Conditional(c) => {
                (Op::Conditional, each(&[&c.cond_expr, &c.true_expr, &c.false_expr]))
            }
            Expression::FuncCall(call) => {
                let prefix = if call.name.is_namespaced() { "provider::" } else { "" };
                let name = format!("{prefix}{}", call.name.name.as_str());
                let args = each(&Vec::from_iter(call.args.iter()));
                (Op::Call { name, expands_last: call.args.expand_final() }, args)
            }
            Expression::Traversal(traversal) => {
                return self.traversal(self.expression(&traversal.expr), &traversal.operators);
            }
            Expression::UnaryOp(unary) => (Op::Unary(*unary.operator), each(&[&unary.expr])),
            Expression::BinaryOp(b) => (Op::Binary(*b.operator), each(&[&b.lhs_expr, &b.rhs_expr])),
            Expression::ForExpr(for_expr) => return self.for_expression(for_expr, bytes),
        };
        self.node(op, args, bytes)
    }

    fn entry(&self, key: &ObjectKey, value: &Expression) -> Expr {
        let key = match key {
            ObjectKey::Ident(name) => {
                self.literal(Value::String(name.as_str().to_owned()), self.bytes(name))
            }
            ObjectKey::Expression(expression) => self.expression(expression),
        };
        let value = self.expression(value);
        let bytes = key.bytes.start..value.bytes.end;
        self.node(Op::Entry, vec![key, value], bytes)
    }

    fn for_expression(&self, for_expr: &ForExpr, bytes: Range<usize>) -> Expr {
        let ForExpr { intro, key_expr, value_expr, cond, grouping, .. } = for_expr;
        let condition = match cond {
            Some(condition) => self.expression(&condition.expr),
            None => self.literal(Value::Bool(true), bytes.end..bytes.end),
        };
        let mut args =
            vec![self.expression(&intro.collection_expr), self.expression(value_expr), condition];
        args.extend(key_expr.iter().map(|key| self.expression(key)));
        let key = intro.key_var.as_ref().map(|name| name.as_str().to_owned());
        let value = intro.value_var.as_str().to_owned();
        self.node(Op::For { key, value, groups: *grouping }, args, bytes)
    }

    fn traversal(&self, mut base: Expr, mut operators: &[Decorated<TraversalOperator>]) -> Expr {
        while let [operator, rest @ ..] = operators {
            let (start, mut end) = (base.bytes.start, self.bytes(operator).end);
            operators = rest;
            let (op, second) = match operator.value() {
                TraversalOperator::GetAttr(name) => (Op::Attribute(name.as_str().to_owned()), None),
                TraversalOperator::Index(key) => (Op::Index, Some(self.expression(key))),
                TraversalOperator::LegacyIndex(index) => {
                    let index = Value::Number(index.value().to_string());
                    (Op::Index, Some(self.literal(index, end..end)))
                }
                splat => {
                    // `[*]` applies all that follows to each element, and `.*` only the names.
                    let applies = |next: &&Decorated<TraversalOperator>| {
                        matches!(splat, TraversalOperator::FullSplat(_))
                            || !matches!(next.value(), TraversalOperator::Index(_))
                    };
                    let (inside, after) = rest.split_at(rest.iter().take_while(applies).count());
                    let element = self.node(Op::Name(SPLAT_ELEMENT.to_owned()), vec![], end..end);
                    let each = self.traversal(element, inside);
                    (operators, end) = (after, each.bytes.end);
                    (Op::Splat, Some(each))
                }
            };
            base = self.node(op, [base].into_iter().chain(second).collect(), start..end);
        }
        base
    }

    /// A quoted template. One that is a single interpolation keeps the type of its value.
    pub fn string(&self, template: &Template, bytes: Range<usize>) -> Expr {
        match template.as_single_element() {
            Some(Element::Interpolation(only)) => self.expression(&only.expr),
            Some(Element::Literal(text)) => {
                self.literal(Value::String(text.value().clone()), bytes)
            }
            _ => self.template(template, Stripped::default(), bytes),
        }
    }

    fn template(&self, template: &Template, outer: Stripped, bytes: Range<usize>) -> Expr {
        let elements = Vec::from_iter(template.iter());
        let mut parts = Vec::new();
        for (at, element) in elements.iter().enumerate() {
            match element {
                Element::Literal(text) => {
                    let previous = at.checked_sub(1).map(|previous| stripping(elements[previous]));
                    let next = elements.get(at + 1).map(|next| stripping(next));
                    let start = previous.map_or(outer.start, |previous| previous.end);
                    let end = next.map_or(outer.end, |next| next.start);
                    parts.extend(self.lines(text, Stripped { start, end }, self.bytes(text)));
                }
                Element::Interpolation(inner) => parts.push(self.expression(&inner.expr)),
                Element::Directive(directive) => parts.push(match &**directive {
                    Directive::If(inner) => self.if_directive(inner, self.bytes(*element)),
                    Directive::For(inner) => self.for_directive(inner, self.bytes(*element)),
                }),
            }
        }
        self.node(Op::Template, parts, bytes)
    }

    /// A literal for each line of `text`. A `~` strips space from the nearest line only.
    fn lines(&self, text: &str, stripped: Stripped, bytes: Range<usize>) -> Vec<Expr> {
        let source = self.file.text.get(bytes.clone()).unwrap_or_default();
        let has_real_lines = source.matches('\n').count() == text.matches('\n').count();
        let mut lines =
            if has_real_lines { text.split_inclusive('\n').collect() } else { vec![text] };
        if let Some(first) = lines.first_mut().filter(|_| stripped.start) {
            *first = first.trim_start();
        }
        if let Some(last) = lines.last_mut().filter(|_| stripped.end) {
            *last = last.trim_end();
        }
        let (mut start, mut source_lines) = (bytes.start, source.split_inclusive('\n'));
        let literal = |line: &str| {
            let length = source_lines.next().filter(|_| has_real_lines).unwrap_or(source).len();
            start += length;
            self.literal(Value::String(line.to_owned()), start - length..start)
        };
        lines.into_iter().map(literal).collect()
    }

    fn between(&self, template: &Template, open: Strip, close: Strip) -> Expr {
        let stripped = Stripped { start: open.strip_end(), end: close.strip_start() };
        self.template(template, stripped, self.bytes(template))
    }

    fn if_directive(&self, directive: &IfDirective, bytes: Range<usize>) -> Expr {
        let IfDirective { if_expr, else_expr, endif_expr, .. } = directive;
        let middle = else_expr.as_ref().map_or(endif_expr.strip, |otherwise| otherwise.strip);
        let otherwise = match else_expr {
            Some(otherwise) => self.between(&otherwise.template, middle, endif_expr.strip),
            None => self.literal(Value::String(String::new()), bytes.end..bytes.end),
        };
        let then = self.between(&if_expr.template, if_expr.strip, middle);
        self.node(
            Op::Conditional,
            vec![self.expression(&if_expr.cond_expr), then, otherwise],
            bytes,
        )
    }

    /// `join("", [for …])`
    fn for_directive(&self, directive: &ForDirective, bytes: Range<usize>) -> Expr {
        let ForDirective { for_expr, endfor_expr, .. } = directive;
        let constant = |value| self.literal(value, bytes.end..bytes.end);
        let args = vec![
            self.expression(&for_expr.collection_expr),
            self.between(&for_expr.template, for_expr.strip, endfor_expr.strip),
            constant(Value::Bool(true)),
        ];
        let key = for_expr.key_var.as_ref().map(|name| name.as_str().to_owned());
        let op = Op::For { key, value: for_expr.value_var.as_str().to_owned(), groups: false };
        let args = vec![constant(Value::String(String::new())), self.node(op, args, bytes.clone())];
        self.node(Op::Call { name: "join".to_owned(), expands_last: false }, args, bytes)
    }
}

/// Whether `element` strips the space before it and after it.
fn stripping(element: &Element) -> Stripped {
    let (open, close) = match element {
        Element::Literal(_) => return Stripped::default(),
        Element::Interpolation(inner) => (inner.strip, inner.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(inner) => (inner.if_expr.strip, inner.endif_expr.strip),
            Directive::For(inner) => (inner.for_expr.strip, inner.endfor_expr.strip),
        },
    };
    Stripped { start: open.strip_start(), end: close.strip_end() }
}
