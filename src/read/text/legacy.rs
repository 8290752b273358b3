//! Terraform 0.11 and older: flat attributes with `=>`, and errors as nested lists.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::header::action_of;
use super::lines::Lines;
use super::literal::{self, Marker};
use super::pair::{Members, Pair, join_elements};
use crate::plan::{
    Action, Address, Body, Caveat, Change, Diagnostic, Excerpt, Path, Reason, Replacement,
    Severity, Sides, Subject, Value,
};

static ERROR_LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:Error: )?Error [a-z ]+: ?)?(?:[0-9]+ error(?:\(s\)|s)? occurred:)?$")
        .unwrap()
});

/// Reads `SYMBOL ADDRESS` and its attributes. A list in a comment looks the same, so one with no
/// attributes counts only where `expected` says that a plan is going on.
pub fn change(
    lines: &mut Lines,
    text: &Excerpt,
    expected: impl FnOnce() -> bool,
) -> Option<Change> {
    let mut ahead = lines.clone();
    let (symbol, rest) = ahead.next()?.trim().split_once(' ')?;
    let action = action_of(symbol).filter(|action| *action != Action::Forget)?;
    let (address, flags) = rest.split_at(rest.find(" (").unwrap_or(rest.len()));
    let address = address.trim();
    let plausible =
        address.contains('.') && address.contains('_') && !address.contains([' ', '`', '/', '"']);
    plausible.then_some(())?;
    let attributes = std::iter::from_fn(|| ahead.next_as(Attribute::parse)).count();
    (attributes > 0 || expected()).then_some(())?;

    let body = Box::new(LegacyBody {
        text: text.share(ahead.since(lines)),
        creates: symbol == "+" || symbol == "<=",
    });
    *lines = ahead;
    // `-/+` stood for every replacement, whichever came first.
    let action = if symbol == "-/+" { Action::Replace(Replacement::Unstated) } else { action };
    Some(Change {
        reason: flags.contains("(tainted)").then_some(Reason::Tainted),
        deposed: flags.contains("(deposed").then(Box::default),
        ..Change::new(Subject::Resource, Address::new(address), action, body)
    })
}

struct LegacyBody {
    text: Excerpt,
    creates: bool,
}

struct Attribute<'a> {
    path: &'a str,
    pair: Pair,
}

impl<'a> Attribute<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (path, rest) = line.trim().split_once(": ")?;
        let (first, rest) = value(rest.trim_start())?;
        let (before, after, rest) = match rest.strip_prefix(" => ") {
            Some(new) => value(new).map(|(new, rest)| (Some(first), new, rest))?,
            None => (None, first, rest),
        };
        // An empty string stood for no value, and the id of a replacement always "forced" it.
        let present = |value: &Value| *value != Value::String(String::new());
        let mut pair = match &after {
            Value::Secret(_) if before.is_some() => Pair::hidden(
                Value::Secret,
                if rest.is_empty() { Marker::Same } else { Marker::Changed },
            ),
            _ => Pair {
                before: before.filter(present),
                after: Some(after).filter(present),
                forces: Vec::new(),
            },
        };
        pair.forces.extend((rest.contains("(forces new") && path != "id").then(Path::new));
        Some(Self { path, pair })
    }
}

fn value(text: &str) -> Option<(Value, &str)> {
    if let Some(rest) = text.strip_prefix("<computed>") {
        return Some((Value::Unknown, rest));
    } else if let Some(rest) = text.strip_prefix("<sensitive>") {
        return Some((Value::Secret(Box::new(Value::Unprinted(None))), rest));
    }
    literal::quoted(text).map(|(text, rest)| {
        (if text == "<computed>" { Value::Unknown } else { Value::String(text) }, rest)
    })
}

impl Body for LegacyBody {
    fn sides(&self) -> Sides {
        let attributes: Vec<_> =
            Lines::new(&self.text).skip(1).filter_map(Attribute::parse).collect();
        let caveat = attributes.is_empty().then_some(Caveat::NoValues);
        let Pair { before, after, forces } = object(attributes, 0);
        let before = before.filter(|_| !self.creates).unwrap_or_default();
        Sides { before, after: after.unwrap_or_default(), forces_replacement: forces, caveat }
    }

    fn may_hold_secrets(&self) -> bool {
        false
    }

    fn size(&self) -> usize {
        self.text.len()
    }

    fn original(&self) -> Option<&str> {
        Some(&self.text)
    }
}

/// Groups attributes by the first step of their paths.
fn by_first_step(attributes: Vec<Attribute<'_>>) -> BTreeMap<&str, Vec<Attribute<'_>>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Attribute { path, pair } in attributes {
        let (first, path) = path.split_once('.').unwrap_or((path, ""));
        groups.entry(first).or_default().push(Attribute { path, pair });
    }
    groups
}

fn object(attributes: Vec<Attribute>, depth: usize) -> Pair {
    let groups = by_first_step(attributes).into_iter();
    let attributes =
        groups.map(|(name, below)| (name.to_owned(), collection(below, depth))).collect();
    Members { attributes, ..Members::default() }.into_pair()
}

/// What stands below a name: one value, the elements of a list or set, or the entries of a map.
fn collection(mut below: Vec<Attribute>, depth: usize) -> Pair {
    let mut count = below
        .extract_if(.., |attribute| matches!(attribute.path, "#" | "%" | ""))
        .last()
        .map(|a| a.pair);
    if let Some(alone) =
        count.take_if(|count| below.is_empty() || count.after == Some(Value::Unknown))
    {
        return alone;
    }
    let is_index = |a: &Attribute| {
        a.path.split('.').next().is_some_and(|s| s.trim_start_matches('~').parse::<u64>().is_ok())
    };
    let mut pair = if below.iter().all(is_index) && depth < 50 {
        let element = |mut own: Vec<Attribute>| {
            let whole = own.iter().position(|attribute| attribute.path.is_empty());
            let mut pair = match whole {
                Some(at) => own.swap_remove(at).pair,
                None => object(own, depth + 1),
            };
            for side in [&mut pair.before, &mut pair.after] {
                side.take_if(|value| matches!(value, Value::Map(map) if map.entries.is_empty()));
            }
            pair
        };
        let mut elements: Vec<_> = by_first_step(below).into_iter().collect();
        elements.sort_by_key(|(index, _)| index.len());
        join_elements(elements.into_iter().map(|(_, own)| element(own)).collect())
    } else {
        let attributes =
            below.into_iter().map(|entry| (entry.path.to_owned(), entry.pair)).collect();
        Members { attributes, ..Members::default() }.into_pair()
    };
    pair.forces.extend(
        count.into_iter().flat_map(|count| count.forces).filter(|_| pair.before != pair.after),
    );
    pair
}

/// Reads `N error(s) occurred:` and its list, in which an item may head a list of its own.
pub fn errors(lines: &mut Lines) -> Option<Vec<Diagnostic>> {
    let is_heading = |line: &str| {
        let line = line.trim();
        (line.ends_with(':')
            && (line.contains("Error ") || line.contains(" error"))
            && ERROR_LIST.is_match(line))
        .then_some(())
    };
    let mut ahead = lines.clone();
    ahead.next_as(is_heading)?;
    ahead.skip_blank();
    ahead.next_as(is_heading);
    let (mut errors, mut outer) = (Vec::new(), None);
    loop {
        let mut item = ahead.clone();
        item.skip_blank();
        let Some(text) = item.next_as(|line| line.trim_start().strip_prefix("* ")) else { break };
        let named = Address::at_start_of(text)
            .and_then(|(address, rest)| Some((address, rest.split_once(": ")?.1)));
        let (address, message) =
            named.map_or((None, text), |(address, message)| (Some(address), message));
        if message.ends_with("occurred:") {
            outer = address;
        } else if !message.starts_with("exit status") {
            let goes_on =
                |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with(['*', '`']);
            let detail: Vec<_> =
                std::iter::from_fn(|| item.next_as(|l| goes_on(l).then_some(l))).collect();
            // Only the outer item has the module in its address.
            let full = outer.clone().filter(|outer: &Address| {
                address.as_ref().is_none_or(|own| outer.as_str().contains(own.as_str()))
            });
            errors.push(Diagnostic {
                address: full.or(address),
                ..Diagnostic::new(Severity::Error, message, detail.join("\n"))
            });
        }
        ahead = item;
    }
    (!errors.is_empty()).then(|| *lines = ahead).map(|()| errors)
}
