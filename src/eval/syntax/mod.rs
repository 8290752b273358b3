//! One syntax tree for HCL, JSON, YAML and templates, in which every node knows its place.
//!
//! A declaration is an `Entry` too, under a name such as `local.tags` or `aws_vpc.this`.

mod data;
mod hcl;
mod json;
mod module;

use std::cell::{Cell, OnceCell};
use std::iter;
use std::ops::Range;
use std::path::Path;
use std::rc::{Rc, Weak};

use hcl_edit::expr::{BinaryOperator, UnaryOperator};

pub use data::from_value;
pub use module::{Module, parse_arguments};

use crate::hash::hash;
use crate::plan::{Location, Value};
use crate::read::source::Locator;

pub type Expr = Rc<Node>;

/// An expression, an argument or a block.
pub struct Node {
    pub op: Op,
    pub args: Vec<Expr>,
    pub file: Rc<File>,
    pub bytes: Range<usize>,
    /// The same for nodes that differ only in layout and comments.
    pub hash: u64,
    /// The edit that added, changed or removed the node, if there is an older source.
    pub edit: Cell<Option<EditId>>,
    parent: OnceCell<Weak<Node>>,
}

/// The number of an edit between two versions of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EditId(pub usize);

/// What a node does with its `args`.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// A null, a bool, a number or a string.
    Literal(Value),
    /// The start of a reference, such as `var`.
    Name(String),
    /// `args[0].NAME`
    Attribute(String),
    /// `args[0][args[1]]`
    Index,
    /// `args[1]` for each element of `args[0]`, which it knows as `SPLAT_ELEMENT`.
    Splat,
    Tuple,
    /// Each argument is an `Entry`.
    Object,
    /// The content of a block. Each argument is an `Entry`.
    Body,
    /// `args[0] = args[1]`
    Entry,
    /// The nested blocks of one type. Each argument is a `Body` or a `Dynamic`.
    Blocks,
    /// The body `args[1]` for each element of `args[0]`.
    Dynamic {
        iterator: String,
    },
    Template,
    Call {
        name: String,
        expands_last: bool,
    },
    Unary(UnaryOperator),
    Binary(BinaryOperator),
    /// `args[0] ? args[1] : args[2]`
    Conditional,
    /// `for KEY, VALUE in args[0] : args[3] => args[1] if args[2]`. Only a map has `args[3]`.
    For {
        key: Option<String>,
        value: String,
        groups: bool,
    },
    /// `args[0]`, which the engine may read a little differently.
    Guess,
}

/// The name under which the rest of a splat expression refers to an element.
pub const SPLAT_ELEMENT: &str = "*";

/// A parsed file.
pub struct File {
    pub text: String,
    pub kind: FileKind,
    /// `None` for values that are in no file, such as those of `-var`.
    locator: Option<Locator>,
}

/// Whose a file is. The first kinds are edited most often.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    /// The values of root variables.
    Variables,
    RootModule,
    LocalModule,
    /// A module that `init` has downloaded.
    InstalledModule,
}

/// How a function reads a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Format {
    Text,
    Template,
    Json,
    Yaml,
}

impl Format {
    pub fn parse(self, file: &Rc<File>) -> Option<Expr> {
        match self {
            Self::Text => Some(hcl::parse_text(file)),
            Self::Template => hcl::parse_template(file),
            Self::Json => json::parse_json(file),
            Self::Yaml => data::parse_yaml(file),
        }
    }
}

impl File {
    /// `path` is relative to the root module.
    pub fn new(path: &Path, text: String, kind: FileKind) -> Rc<Self> {
        Rc::new(Self { locator: Some(Locator::new(path, &text)), text, kind })
    }

    pub fn nowhere(kind: FileKind) -> Rc<Self> {
        Rc::new(Self { text: String::new(), kind, locator: None })
    }

    fn node(self: &Rc<Self>, op: Op, args: Vec<Expr>, bytes: Range<usize>) -> Expr {
        let hashes: Vec<_> = args.iter().map(|arg| arg.hash).collect();
        let hash = match &op {
            Op::Literal(value) => hash(value),
            _ => hash((format!("{op:?}"), hashes)),
        };
        let (file, edit, parent) = (Rc::clone(self), Cell::default(), OnceCell::new());
        let node = Rc::new(Node { op, args, file, bytes, hash, edit, parent });
        for arg in &node.args {
            _ = arg.parent.set(Rc::downgrade(&node));
        }
        node
    }

    fn literal(self: &Rc<Self>, value: Value, bytes: Range<usize>) -> Expr {
        self.node(Op::Literal(value), Vec::new(), bytes)
    }

    /// `name = value`, where the name has no place of its own.
    pub fn entry(self: &Rc<Self>, name: &str, value: Expr, bytes: Range<usize>) -> Expr {
        let key = self.literal(Value::String(name.to_owned()), bytes.start..bytes.start);
        self.node(Op::Entry, vec![key, value], bytes)
    }
}

impl Node {
    /// This expression as one whose value may not be the one that the engine saw.
    pub fn as_guess(self: &Rc<Self>) -> Expr {
        let (file, edit, parent) = (Rc::clone(&self.file), Cell::default(), OnceCell::new());
        let (args, bytes) = (vec![Rc::clone(self)], self.bytes.clone());
        Rc::new(Self { op: Op::Guess, args, file, bytes, hash: self.hash, edit, parent })
    }

    pub fn location(&self) -> Option<Location> {
        Some(self.file.locator.as_ref()?.locate(self.bytes.clone()))
    }

    pub fn parent(&self) -> Option<Expr> {
        self.parent.get()?.upgrade()
    }

    /// The node itself, and then each that it is in.
    pub fn ancestors(self: &Rc<Self>) -> impl Iterator<Item = Expr> + use<> {
        iter::successors(Some(Rc::clone(self)), |node| node.parent())
    }

    /// The outermost node around this one: a declaration, or the content of a file of data.
    pub fn root(self: &Rc<Self>) -> Expr {
        self.ancestors().last().unwrap_or_else(|| Rc::clone(self))
    }

    /// The node itself and all that are in it, in the order of the source.
    pub fn descendants(self: &Rc<Self>) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.args.iter().rev());
            Some(node)
        })
    }

    /// A number that no other node has while this one exists.
    pub fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Op::Literal(Value::String(text)) = &self.op { Some(text) } else { None }
    }

    /// The key of an entry, unless it is computed.
    pub fn key(&self) -> Option<&str> {
        if self.op == Op::Entry { self.args[0].as_str() } else { None }
    }

    /// The value of an entry, or else the node itself.
    pub fn value(self: &Rc<Self>) -> &Expr {
        if self.op == Op::Entry { &self.args[1] } else { self }
    }

    /// The entry `name` of a body or an object, or of an entry that holds one.
    pub fn entry(self: &Rc<Self>, name: &str) -> Option<&Expr> {
        self.value().args.iter().rev().find(|entry| entry.key() == Some(name))
    }

    /// The bodies of the nested blocks called `name`. JSON writes them as plain objects.
    pub fn blocks(self: &Rc<Self>, name: &str) -> &[Expr] {
        match self.entry(name).map(Node::value) {
            Some(list) if matches!(list.op, Op::Blocks | Op::Tuple) => &list.args,
            Some(single) => std::slice::from_ref(single),
            None => &[],
        }
    }

    /// Whether the argument `name` is written as `true`.
    pub fn sets(self: &Rc<Self>, name: &str) -> bool {
        self.entry(name).is_some_and(|entry| entry.value().op == Op::Literal(Value::Bool(true)))
    }

    /// The text of a reference without its instance keys, such as `aws.west`. JSON quotes it.
    pub fn reference(&self) -> Option<String> {
        match &self.op {
            Op::Name(name) | Op::Literal(Value::String(name)) => Some(name.clone()),
            Op::Attribute(name) => Some(format!("{}.{name}", self.args[0].reference()?)),
            Op::Index => self.args[0].reference(),
            _ => None,
        }
    }
}
