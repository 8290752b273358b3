//! Resource addresses, such as `module.a["k"].aws_instance.web[0]`, parsed once into segments.
//!
//! The grammar is that of Terraform's `internal/addrs/parse_target.go`.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};

use serde_json::Value as Json;

use super::keys::key_length;
use super::{BlockAddress, ModuleInstance, join_with_dot};

/// What CI systems print in place of a secret word, even within an address.
const CI_PLACEHOLDERS: &[&str] = &["***", "[MASKED]", "[REDACTED]", "[secure]"];

/// The number of dotted words in `module.name` and in `type.name`.
const SEGMENT_WORDS: usize = 2;

/// The address of a resource instance or of an `action` block, or the name of an output. Addresses
/// sort as a tree lists them: resources before modules, and numeric keys by their value.
#[derive(Clone, Debug)]
pub struct Address {
    text: Box<str>,
    /// The module calls, then the resource itself. Never empty.
    spans: Box<[SegmentSpan]>,
    mode: ResourceMode,
}

/// One module call or the resource of an address. The examples are for `module.a[0].x.y["k"]`.
#[derive(Clone, Copy)]
pub struct AddressStep<'a> {
    /// `x.y`
    pub name: &'a str,
    /// `["k"]`
    pub key: &'a str,
    /// `module.a[0].x.y`
    pub block: &'a str,
    /// `module.a[0].x.y["k"]`
    pub instance: &'a str,
}

/// The kind of block that an address names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceMode {
    Managed,
    Data,
    Ephemeral,
    Action,
    /// The name of an output, or text that does not parse as an address.
    Other,
}

/// Where one `module.name[key]` or `type.name[key]` is in an address's text, as byte offsets.
#[derive(Clone, Copy, Debug)]
struct SegmentSpan {
    start: u32,
    /// Where the `[` of the key is. It equals `end` if there is no key.
    key_start: u32,
    end: u32,
}

/// One module call or the resource of an address. The order of the fields is the sort order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Segment<'a> {
    is_module: bool,
    /// `module.name` or `type.name`.
    name: &'a str,
    key: InstanceKey<'a>,
}

/// The `count` index or `for_each` key of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum InstanceKey<'a> {
    None,
    Number(u64),
    /// A string key, with its brackets, quotes and escapes.
    Text(&'a str),
}

impl Address {
    /// Parses `text`. Text that does not parse is kept as it is, so that its change is still
    /// listed.
    pub fn new(text: &str) -> Self {
        Self::parse(text).unwrap_or_else(|| Self::from_opaque_name(text))
    }

    /// Takes `text` as one opaque name, such as an output's.
    pub fn from_opaque_name(text: &str) -> Self {
        let text = escape_controls(text);
        let end = text.len() as u32;
        Self {
            text,
            spans: Box::new([SegmentSpan { start: 0, key_start: end, end }]),
            mode: ResourceMode::Other,
        }
    }

    /// Builds an address from its parts, escaping the key as Terraform does. `name` is `type.name`.
    pub fn from_parts(module: &str, is_data: bool, name: &str, key: Option<&Json>) -> Self {
        let block = join_with_dot(module, &join_with_dot(if is_data { "data" } else { "" }, name));
        Self::new(&(block + &key.map(Self::key_suffix).unwrap_or_default()))
    }

    /// An instance key as an address has it, such as `["a"]`.
    pub fn key_suffix(key: &Json) -> String {
        // In HCL, `${` and `%{` begin a template unless their first character is doubled.
        format!("[{key}]").replace("${", "$${").replace("%{", "%%{")
    }

    /// Each module call on the way to the resource, and then the resource itself.
    pub fn steps(&self) -> impl Iterator<Item = AddressStep<'_>> {
        self.spans.iter().map(|span| AddressStep {
            name: &self.text[span.start as usize..span.key_start as usize],
            key: &self.text[span.key_start as usize..span.end as usize],
            block: &self.text[..span.key_start as usize],
            instance: &self.text[..span.end as usize],
        })
    }

    /// `None` unless all of `text` is an address.
    pub fn parse(text: &str) -> Option<Self> {
        let (address, rest) = Self::parse_prefix(text)?;
        rest.is_empty().then_some(address)
    }

    /// Parses the address that `text` begins with, and returns the rest of `text` too.
    pub fn parse_prefix(text: &str) -> Option<(Self, &str)> {
        let mut spans = Vec::with_capacity(2);
        let mut start = 0;
        while text[start..].starts_with("module.") {
            let span = SegmentSpan::parse(text, start, SEGMENT_WORDS)?;
            spans.push(span);
            let after_dot = text[span.end as usize..].strip_prefix('.')?;
            start = text.len() - after_dot.len();
        }
        let mode = match text[start..].split_once('.')?.0 {
            "data" => ResourceMode::Data,
            "ephemeral" => ResourceMode::Ephemeral,
            "action" => ResourceMode::Action,
            _ => ResourceMode::Managed,
        };
        // `type.name`, after the word for the mode if there is one.
        let word_count =
            if mode == ResourceMode::Managed { SEGMENT_WORDS } else { SEGMENT_WORDS + 1 };
        let resource = SegmentSpan::parse(text, start, word_count)?;
        spans.push(resource);
        let (head, rest) = text.split_at(resource.end as usize);
        let escaped = escape_controls(head);
        // Escaping has shifted the offsets, so the escaped text is parsed again.
        if escaped.len() != head.len() {
            return Some((Self::parse(&escaped)?, rest));
        }
        Some((Self { text: escaped, spans: spans.into(), mode }, rest))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn mode(&self) -> ResourceMode {
        self.mode
    }

    /// The module instance that the address is in.
    pub fn module(&self) -> ModuleInstance<'_> {
        self.modules().next_back().unwrap_or_default()
    }

    /// Each module instance on the way from the root to `module`, not counting the root.
    pub fn modules(&self) -> impl DoubleEndedIterator<Item = ModuleInstance<'_>> {
        self.spans[..self.spans.len() - 1].iter().map(|call| ModuleInstance {
            text: &self.text[..call.end as usize],
            key_start: call.key_start as usize,
        })
    }

    /// The block that declares this instance.
    pub fn block(&self) -> BlockAddress {
        BlockAddress::new(&self.text)
    }

    /// The part between the module and the key, such as `data.aws_ami.base`.
    pub fn resource(&self) -> &str {
        &self.text[self.resource_span().start as usize..self.resource_span().key_start as usize]
    }

    /// The resource's instance key with its brackets, such as `[0]`. Empty if there is none.
    pub fn key(&self) -> &str {
        &self.text[self.resource_span().key_start as usize..]
    }

    /// Each prefix of the address that is a valid `-target`, the shortest first: `module.a`,
    /// `module.a[0]`, `module.a[0].x.y`.
    pub fn prefixes(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(self.next_boundary(0), |end| self.next_boundary(*end))
            .map(|end| &self.text[..end])
    }

    /// The type, such as `aws_ami`. Empty for `ResourceMode::Other`.
    pub fn resource_type(&self) -> &str {
        match self.mode {
            ResourceMode::Other => "",
            _ => self.resource().rsplit('.').nth(1).unwrap_or(""),
        }
    }

    /// The segments from index `first` on.
    fn segments(&self, first: usize) -> impl Iterator<Item = Segment<'_>> {
        self.spans[first..].iter().zip(first + 1..).map(|(span, next)| Segment {
            is_module: next < self.spans.len(),
            name: &self.text[span.start as usize..span.key_start as usize],
            key: InstanceKey::new(&self.text[span.key_start as usize..span.end as usize]),
        })
    }

    /// The text of each module call, such as `module.a["k"]`.
    fn module_calls(&self) -> impl Iterator<Item = &[u8]> {
        let module_calls = &self.spans[..self.spans.len() - 1];
        module_calls
            .iter()
            .map(|span| &self.text.as_bytes()[span.start as usize..span.end as usize])
    }

    /// The first byte after `offset` at which a name or a key ends. A tree of addresses can branch
    /// there.
    pub fn next_boundary(&self, offset: usize) -> Option<usize> {
        let ends = self.spans.iter().flat_map(|span| [span.key_start, span.end]);
        ends.map(|end| end as usize).find(|end| *end > offset)
    }

    fn resource_span(&self) -> SegmentSpan {
        self.spans[self.spans.len() - 1]
    }
}

impl SegmentSpan {
    /// Reads `word_count` dotted words and an optional key, from byte `start` of `text`.
    fn parse(text: &str, start: usize, word_count: usize) -> Option<Self> {
        let mut rest = &text[start..];
        for word in 0..word_count {
            if word > 0 {
                rest = rest.strip_prefix('.')?;
            }
            let mut after = rest.trim_start_matches(is_name_char);
            // A placeholder counts as part of a name, as in `aws_s3_bucket.***_logs`.
            while let Some(more) =
                CI_PLACEHOLDERS.iter().find_map(|placeholder| after.strip_prefix(placeholder))
            {
                after = more.trim_start_matches(|c| c == '*' || is_name_char(c));
            }
            if after.len() == rest.len() {
                return None;
            }
            rest = after;
        }
        let key_start = text.len() - rest.len();
        let end = key_start + key_length(rest).unwrap_or(0);
        Some(Self { start: start as u32, key_start: key_start as u32, end: end as u32 })
    }
}

impl<'a> InstanceKey<'a> {
    fn new(text: &'a str) -> Self {
        match text.trim_matches(['[', ']']).parse() {
            Ok(number) => Self::Number(number),
            Err(_) if text.is_empty() => Self::None,
            Err(_) => Self::Text(text),
        }
    }
}

/// Whether a CI system seems to have replaced a part of `address` with a placeholder such as `***`.
pub fn is_redacted_by_ci(address: &str) -> bool {
    CI_PLACEHOLDERS.iter().any(|placeholder| address.contains(placeholder))
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// Escapes control characters as Terraform does in a key. That keeps the key's meaning, and keeps
/// an exported address on one line.
fn escape_controls(text: &str) -> Box<str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if c.is_control() {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Address {}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Ord for Address {
    fn cmp(&self, other: &Self) -> Ordering {
        // Addresses that sort next to each other share most of their modules. Skipping those saves
        // parsing their keys.
        let shared =
            self.module_calls().zip(other.module_calls()).take_while(|(a, b)| a == b).count();
        self.segments(shared).cmp(other.segments(shared)).then_with(|| self.text.cmp(&other.text))
    }
}

impl PartialOrd for Address {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_look_like_an_address() {
        let address = Address::new(r#"module.t["a\"].module.b[\"c"].data.x_y.z["10.0.0.0/8"]"#);
        assert_eq!(address.module().as_str(), r#"module.t["a\"].module.b[\"c"]"#);
        assert_eq!(address.resource_type(), "x_y");
        assert_eq!(address.mode(), ResourceMode::Data);
    }

    #[test]
    fn a_name_may_be_a_keyword() {
        for text in ["terraform_data.module", "terraform_data.data", "module.data.a.größe"] {
            assert_eq!(Address::new(text).mode(), ResourceMode::Managed, "{text}");
        }
    }

    #[test]
    fn the_rest_of_a_line_is_handed_back() {
        let (address, rest) =
            Address::parse_prefix(r#"a.b["x will be\\"] will be created"#).unwrap();
        assert_eq!((address.as_str(), rest), (r#"a.b["x will be\\"]"#, " will be created"));
    }

    #[test]
    fn resources_come_before_modules_and_numbers_sort_as_numbers() {
        let sorted = ["z.z", "z.z[2]", "z.z[10]", "z.z[\"1\"]", "module.a.b.c", "module.a[0].a.a"];
        assert!(sorted.map(Address::new).is_sorted());
    }

    #[test]
    fn raw_control_characters_are_escaped_as_the_engine_would() {
        assert_eq!(Address::new("a.b[\"x\ny\"]").as_str(), r#"a.b["x\u000ay"]"#);
        assert_eq!(Address::new("no\x1baddress").as_str(), r"no\u001baddress");
    }
}
