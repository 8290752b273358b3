//! Makes a regular expression from the prefixes of one shape, and matches lines against it.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use regex::Regex;

use super::label::{StreamLabel, WordRole};
use super::sample::{PrefixSample, WORD};
use crate::read::anchor::Anchor;
use crate::read::text::indent;

/// Only this many of the most frequent shapes become patterns, since each is tried on every line.
const MAX_SHAPES: usize = 16;

/// Starts of Terraform's own lines that look like a prefix.
const PREFIX_LOOKALIKES: &[&str] = &["Plan: ", "Error: ", "Warning: "];

/// One shape of prefix, and the labels that were seen with it.
pub struct PrefixPattern {
    regex: Regex,
    /// The role of each word of the prefix, which is one capture group of `regex`.
    roles: Vec<WordRole>,
    /// Whether the prefix holds a time of day. If so, a single line is enough to trust it.
    pub has_time_of_day: bool,
    /// For each label, how many spaces follow its prefix.
    gaps: HashMap<StreamLabel, usize>,
}

/// A line that a pattern matches.
pub struct PrefixMatch<'a> {
    /// The index of the pattern among those that `learn` returned.
    pub pattern_index: usize,
    pub label: StreamLabel,
    /// The length of the prefix and its gap, in bytes.
    pub width: usize,
    /// The line without its prefix.
    pub text: &'a str,
}

/// Learns the patterns of the outermost prefixes, the longest first. A prefix inside another is
/// left for the next pass.
pub fn learn(anchors: &[Anchor]) -> Vec<PrefixPattern> {
    let mut by_shape: HashMap<String, Vec<PrefixSample>> = HashMap::new();
    for sample in anchors.iter().filter_map(PrefixSample::new) {
        by_shape.entry(sample.shape.clone()).or_default().push(sample);
    }
    let mut shapes: Vec<&[PrefixSample]> = by_shape.values().map(Vec::as_slice).collect();
    shapes.sort_by_key(|&samples| (Reverse(samples.len()), &samples[0].shape));
    shapes.truncate(MAX_SHAPES);
    shapes.sort_by_key(|samples| Reverse(samples[0].shape.len()));

    // `W [W]` encloses `W [W] W:` if their first words agree too. The rest is then a second prefix,
    // from a tool that ran inside the first.
    let encloses = |outer: &[PrefixSample], inner: &[PrefixSample]| {
        let roles = LazyCell::new(|| infer_roles(outer));
        inner[0].shape.strip_prefix(&outer[0].shape).is_some_and(|rest| rest.starts_with(' '))
            && outer.iter().any(|each| each.is_start_of(&inner[0], &roles))
    };
    let is_inner = |samples| shapes.iter().any(|outer| encloses(outer, samples));
    let has_inner = |samples| shapes.iter().any(|inner| encloses(samples, inner));
    let outermost = shapes.iter().copied().filter(|samples| !is_inner(samples));
    outermost.filter_map(|samples| PrefixPattern::new(samples, has_inner(samples))).collect()
}

impl PrefixPattern {
    /// The pattern for `samples` of one shape. `has_inner` is whether a second prefix follows this
    /// one on some lines.
    fn new(samples: &[PrefixSample], has_inner: bool) -> Option<Self> {
        let roles = infer_roles(samples);
        // The sample that gives each label its gap: a known gap beats a guess, and then the
        // smallest wins.
        let mut best_samples: HashMap<_, &PrefixSample> = HashMap::new();
        for sample in samples {
            let best =
                best_samples.entry(StreamLabel::new(&sample.words, &roles)).or_insert(sample);
            if (sample.gap_is_guessed, sample.gap) < (best.gap_is_guessed, best.gap) {
                *best = sample;
            }
        }
        // With a second prefix, take at most one space, and leave the rest to the next pass.
        let gap = |sample: &PrefixSample| if has_inner { sample.gap.min(1) } else { sample.gap };
        Some(Self {
            regex: shape_regex(&samples[0].shape)?,
            roles,
            has_time_of_day: samples[0].has_time_of_day(),
            gaps: best_samples.into_iter().map(|(label, sample)| (label, gap(sample))).collect(),
        })
    }

    /// Matches the prefix of `line`, if its label was seen before an anchor. `pattern_index` is
    /// only copied into the result.
    pub fn find_match<'a>(&self, line: &'a str, pattern_index: usize) -> Option<PrefixMatch<'a>> {
        if PREFIX_LOOKALIKES.iter().any(|start| line.starts_with(start)) {
            return None;
        }
        let groups = self.regex.captures(line)?;
        let words: Vec<_> = groups.iter().skip(1).flatten().map(|word| word.as_str()).collect();
        let label = StreamLabel::new(&words, &self.roles);
        let (gap, end) = (*self.gaps.get(&label)?, groups.get_match().end());
        let spaces = indent(&line[end..]).min(gap);
        let is_separated = spaces > 0 || gap == 0 || end == line.len();
        let found =
            PrefixMatch { pattern_index, label, width: end + gap, text: &line[end + spaces..] };
        (is_separated && !words.contains(&"")).then_some(found)
    }
}

/// The role of each word in samples of one shape.
fn infer_roles(samples: &[PrefixSample]) -> Vec<WordRole> {
    let words_at = |at| samples.iter().map(|sample| sample.words[at]).collect::<Vec<_>>();
    let after_words = samples[0].shape.split('W').skip(1).enumerate();
    after_words.map(|(at, after)| WordRole::infer(&words_at(at), after)).collect()
}

/// The regular expression for a `PrefixSample::shape`, with a capture group for each word.
fn shape_regex(shape: &str) -> Option<Regex> {
    let parts = shape.chars().map(|c| match c {
        'W' => WORD.to_owned(),
        ' ' => r"[ \t]+".to_owned(),
        '[' => r"\[ *".to_owned(),
        ']' => r" *\]".to_owned(),
        other => regex::escape(&other.to_string()),
    });
    Regex::new(&format!(r"^[ \t]*{}", parts.collect::<String>())).ok()
}
