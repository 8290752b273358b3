//! The rules that compare an old number or version with a new one.

use super::matching::nodes_at;
use super::rule::{Rule, RuleEvent};
use crate::diff::{DiffNode, Scalar, Shape};
use crate::plan::{Action, Side};

/// The seconds in each unit of a duration, as in `36h` or `P7D`.
const UNITS: &[(char, f64)] = &[
    ('s', 1.0),
    ('m', 60.0),
    ('h', 3_600.0),
    ('d', 86_400.0),
    ('w', 604_800.0),
    ('y', 31_536_000.0),
];

/// A value that a rule compares.
#[derive(Clone, Copy)]
struct Amount<'a> {
    size: f64,
    text: &'a str,
}

const UNLIMITED: Amount = Amount { size: f64::INFINITY, text: "unlimited" };

impl Rule {
    /// The first path of `compare` whose values make the rule apply, as `old → new`.
    pub(super) fn compared(&self, resource: &DiffNode, action: &Action) -> Option<String> {
        let objects = self.objects(resource);
        self.compare.iter().find_map(|path| {
            let [old, new] =
                [Side::Before, Side::After].map(|side| self.texts(&objects, path, side));
            // In a replacement, null mostly stands for a default that the provider will fill in.
            let (old, new) =
                (old?, new.filter(|new| !new.is_empty() || *action == Action::Update)?);
            let (old, new) = match self.when {
                RuleEvent::Upgrades => self.other_major(&old, &new)?,
                RuleEvent::Zero => self.gone_to_zero(&old, &new)?,
                _ => self.shrunk(&old, &new)?,
            };
            Some(format!("{old} → {new}"))
        })
    }

    /// The values at `path` in the `objects` that match on `side`. `None` if one cannot be read.
    fn texts<'a>(&self, objects: &[&'a DiffNode], path: &str, side: Side) -> Option<Vec<&'a str>> {
        // A resource that begins or ceases to match is still compared with what it was.
        let counts = |object: &&&DiffNode| {
            self.matches(object, if self.at.is_empty() { Side::After } else { side })
        };
        let nodes = objects.iter().filter(counts).flat_map(|object| nodes_at(object, path));
        let scalars =
            nodes.filter(|node| node.edit.exists_on(side)).filter_map(|node| match &node.shape {
                Shape::Scalar { before, after } => {
                    Some(if side == Side::Before { before } else { after })
                }
                _ => None,
            });
        let given = scalars.filter(|scalar| **scalar != Scalar::Null && scalar.text() != Some(""));
        given.map(Scalar::text).collect()
    }

    /// The values are compared in their order of size, since that of a set's blocks means nothing.
    fn shrunk<'a>(&self, old: &[&'a str], new: &[&'a str]) -> Option<(&'a str, &'a str)> {
        let [mut old, new] = [old, new].map(|texts| self.amounts(texts));
        if self.unlimited.0.iter().any(String::is_empty) {
            old.resize(old.len().max(new.len()), UNLIMITED);
        }
        let mut pairs = old.into_iter().zip(new);
        pairs.find(|(old, new)| new.size < old.size).map(|(old, new)| (old.text, new.text))
    }

    fn gone_to_zero<'a>(&self, old: &[&'a str], new: &[&'a str]) -> Option<(&'a str, &'a str)> {
        let [old, new] = [old, new].map(|texts| self.amounts(texts).pop());
        let old = old.or(self.unlimited.0.iter().any(String::is_empty).then_some(UNLIMITED))?;
        new.filter(|new| new.size == 0.0 && old.size > 0.0).map(|new| (old.text, new.text))
    }

    fn other_major<'a>(&self, old: &[&'a str], new: &[&'a str]) -> Option<(&'a str, &'a str)> {
        let numbers = |version: &'a str| {
            // The version of an image is its tag.
            let version = version.rsplit(':').next().unwrap_or(version);
            let parts =
                version.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
            parts.take(self.parts.unwrap_or(1)).map(|part| part.trim_start_matches('0'))
        };
        let mut pairs = old.iter().copied().zip(new.iter().copied());
        pairs.find(|(old, new)| numbers(old).zip(numbers(new)).any(|(old, new)| old != new))
    }

    /// The numbers among `texts`, the smallest first.
    fn amounts<'a>(&self, texts: &[&'a str]) -> Vec<Amount<'a>> {
        let amount = |text: &&'a str| match self
            .unlimited
            .0
            .iter()
            .any(|each| each.eq_ignore_ascii_case(text))
        {
            true => Some(UNLIMITED),
            false => Some(Amount { size: size(text)?, text }),
        };
        let mut amounts: Vec<_> = texts.iter().filter_map(amount).collect();
        amounts.sort_by(|a, b| a.size.total_cmp(&b.size));
        amounts
    }
}

/// A number, or a duration such as `604800s`, `1h30m` or `P7D` in seconds.
fn size(text: &str) -> Option<f64> {
    if let Ok(number) = text.parse() {
        return Some(number);
    }
    let lower = text.to_ascii_lowercase();
    let (mut seconds, mut is_date) = (0.0, false);
    for part in lower.split_inclusive(char::is_alphabetic) {
        if let "p" | "t" = part {
            is_date = part == "p";
            continue;
        }
        let (digits, unit) =
            UNITS.iter().find_map(|(name, unit)| Some((part.strip_suffix(*name)?, *unit)))?;
        // In the date of an ISO 8601 duration, `M` is a month.
        let unit = if is_date && part.ends_with('m') { 30.0 * 86_400.0 } else { unit };
        seconds += digits.parse::<f64>().ok()? * unit;
    }
    Some(seconds)
}
