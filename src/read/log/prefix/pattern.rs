//! Makes a regular expression from the prefixes of one shape, and matches lines against it.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use regex::Regex;

use super::label::{StreamLabel, WordRole};
use super::sample::{PrefixSample, WORD};
use crate::read::anchor::Anchor;
use crate::read::text::indent;

const MAX_SHAPES: usize = 16;

/// Starts of Terraform's own lines that look like a prefix.
const NEVER_PREFIXES: &[&str] = &["Plan: ", "Error: ", "Warning: "];

/// One shape of prefix, and the labels that were seen with it.
pub struct PrefixPattern {
    pattern: Regex,
    roles: Vec<WordRole>,
    /// Whether the prefix holds a time of day. If so, a single line is enough to trust it.
    pub has_clock: bool,
    /// For each label, how many spaces follow its prefix.
    gaps: HashMap<StreamLabel, usize>,
}

/// A line that a pattern matches.
pub struct PrefixMatch<'a> {
    /// The index of the pattern.
    pub template: usize,
    pub label: StreamLabel,
    /// The width of the prefix.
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

    let encloses = |outer: &[PrefixSample], inner: &[PrefixSample]| {
        let roles = LazyCell::new(|| roles(outer));
        inner[0].shape.strip_prefix(&outer[0].shape).is_some_and(|rest| rest.starts_with(' '))
            && outer.iter().any(|each| each.starts(&inner[0], &roles))
    };
    let is_inner = |samples| shapes.iter().any(|outer| encloses(outer, samples));
    let has_inner = |samples| shapes.iter().any(|inner| encloses(samples, inner));
    let outermost = shapes.iter().copied().filter(|samples| !is_inner(samples));
    outermost.filter_map(|samples| PrefixPattern::new(samples, has_inner(samples))).collect()
}

impl PrefixPattern {
    fn new(samples: &[PrefixSample], has_inner: bool) -> Option<Self> {
        let roles = roles(samples);
        let mut surest: HashMap<_, &PrefixSample> = HashMap::new();
        for sample in samples {
            let known = surest.entry(StreamLabel::new(&sample.words, &roles)).or_insert(sample);
            if (sample.gap_is_guessed, sample.gap) < (known.gap_is_guessed, known.gap) {
                *known = sample;
            }
        }
        let gap = |sample: &PrefixSample| if has_inner { sample.gap.min(1) } else { sample.gap };
        Some(Self {
            pattern: pattern(&samples[0].shape)?,
            roles,
            has_clock: samples[0].has_clock(),
            gaps: surest.into_iter().map(|(label, sample)| (label, gap(sample))).collect(),
        })
    }

    pub fn find_match<'a>(&self, line: &'a str, template: usize) -> Option<PrefixMatch<'a>> {
        if NEVER_PREFIXES.iter().any(|start| line.starts_with(start)) {
            return None;
        }
        let groups = self.pattern.captures(line)?;
        let words: Vec<_> = groups.iter().skip(1).flatten().map(|word| word.as_str()).collect();
        let label = StreamLabel::new(&words, &self.roles);
        let (gap, end) = (*self.gaps.get(&label)?, groups.get_match().end());
        let spaces = indent(&line[end..]).min(gap);
        let is_set_off = spaces > 0 || gap == 0 || end == line.len();
        let claim = PrefixMatch { template, label, width: end + gap, text: &line[end + spaces..] };
        (is_set_off && !words.contains(&"")).then_some(claim)
    }
}

/// The role of each word in samples of one shape.
fn roles(samples: &[PrefixSample]) -> Vec<WordRole> {
    let words_at = |at| samples.iter().map(|sample| sample.words[at]).collect::<Vec<_>>();
    let after_words = samples[0].shape.split('W').skip(1).enumerate();
    after_words.map(|(at, after)| WordRole::infer(&words_at(at), after)).collect()
}

fn pattern(shape: &str) -> Option<Regex> {
    let pieces = shape.chars().map(|c| match c {
        'W' => WORD.to_owned(),
        ' ' => r"[ \t]+".to_owned(),
        '[' => r"\[ *".to_owned(),
        ']' => r" *\]".to_owned(),
        other => regex::escape(&other.to_string()),
    });
    Regex::new(&format!(r"^[ \t]*{}", pieces.collect::<String>())).ok()
}
