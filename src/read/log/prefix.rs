//! Takes off what a log puts before each line. The shape of that is learnt from what stands before
//! the anchors, so no tool has to be known.

use std::collections::HashMap;

use regex::Regex;

use super::label::{self, Role};
use super::strands::{Strand, Strands};
use crate::read::anchor::Anchor;
use crate::read::text::{Lines, indent};

/// These end a word of a prefix, as does a colon before a space.
const DELIMITERS: &str = r#"[]()|<>=,"'│"#;
const WORD: &str = r#"((?:[^\s\[\]()|<>=,"'│]*[^\s\[\]()|<>=,"'│:])?)"#;

const LONGEST_PREFIX: usize = 400;
const MOST_SHAPES: usize = 16;

/// A prefix on fewer lines than this is more likely a sentence that quotes the engine.
const FEWEST_LINES: usize = 3;

/// What stands before one anchor.
struct Sample<'a> {
    /// The prefix with each word as `W`, each run of white space as one space, and neither end.
    shape: String,
    words: Vec<&'a str>,
    /// The white space between the prefix and the line as the engine wrote it.
    gap: usize,
    /// Whether the anchor's own indentation, which may be lost, had to be guessed.
    gap_is_guessed: bool,
}

/// One shape of prefix, and the writers that use it.
struct Template {
    pattern: Regex,
    roles: Vec<Role>,
    /// No sentence has a clock in it, so one line of this shape is enough.
    has_clock: bool,
    /// For each writer's label, the white space after its prefix.
    gaps: HashMap<Vec<String>, usize>,
}

struct Claim<'a> {
    template: usize,
    label: Vec<String>,
    /// The prefix's width, and the line without it.
    width: usize,
    text: &'a str,
}

/// One strand for each writer. Lines whose prefix names none stay in place, among the unprefixed.
pub fn strip(text: &str, anchors: &[Anchor]) -> Option<Vec<Strand>> {
    let templates = templates(anchors);
    if templates.is_empty() {
        return None;
    }
    let claim =
        |line| templates.iter().enumerate().find_map(|(at, template)| template.claim(line, at));
    let mut claims: Vec<_> = Lines::new(text).map(claim).collect();
    let mut support = vec![0; templates.len()];
    claims.iter().flatten().for_each(|claim| support[claim.template] += 1);
    let needed = FEWEST_LINES.min(claims.len());
    for claim in &mut claims {
        claim.take_if(|claim| {
            support[claim.template] < needed && !templates[claim.template].has_clock
        });
    }
    let names = label::names(claims.iter().flatten().map(|claim| &claim.label))?;

    let widest = Lines::new(text).map(|line| line.chars().count()).max()?;
    let is_capture = is_usual_width(widest, text);
    let mut strands = Strands::default();
    let mut last: Option<&Claim> = None;
    let mut fills_width = false;
    for (line, claim) in Lines::new(text).zip(&claims) {
        let name = |claim: &Claim| names[&claim.label].as_deref();
        match (claim, last) {
            (Some(claim), _) => {
                strands.of(name(claim)).extend([claim.text, "\n"]);
                last = Some(claim);
            }
            // A terminal has wrapped the line before.
            (None, Some(last)) if fills_width && !line.is_empty() => {
                let strand = strands.of(name(last));
                strand.pop();
                strand.extend([line, "\n"]);
            }
            // Some tools label the first line of a chunk and indent the others to match.
            (None, Some(last)) if indent(line) >= last.width.min(line.len()) => {
                strands.of(name(last)).extend([&line[last.width.min(line.len())..], "\n"]);
            }
            (None, _) => strands.of(None).extend([line, "\n"]),
        }
        fills_width = is_capture && line.chars().count() == widest;
    }
    Some(strands.list)
}

/// Whether several lines are exactly as wide as the widest, as in a capture of a terminal.
fn is_usual_width(widest: usize, text: &str) -> bool {
    widest < 400 && Lines::new(text).filter(|line| line.chars().count() == widest).nth(2).is_some()
}

fn templates(anchors: &[Anchor]) -> Vec<Template> {
    let mut by_shape: HashMap<String, Vec<Sample>> = HashMap::new();
    for sample in anchors.iter().filter_map(Sample::of) {
        by_shape.entry(sample.shape.clone()).or_default().push(sample);
    }
    let mut shapes: Vec<_> = by_shape.iter().collect();
    shapes.sort_by_key(|(shape, samples)| (std::cmp::Reverse(samples.len()), *shape));
    shapes.truncate(MOST_SHAPES);
    // Where one shape begins another, it is the outer of two wrappers, and goes first and alone.
    let is_inner = |inner: &[Sample]| shapes.iter().any(|(_, outer)| encloses(outer, inner));
    let template = |(shape, samples): &(&String, &Vec<Sample>)| {
        let has_inner = shapes.iter().any(|(_, inner)| encloses(samples, inner));
        Template::new(shape, samples, has_inner)
    };
    let mut outermost: Vec<_> = shapes.iter().filter(|(_, samples)| !is_inner(samples)).collect();
    outermost.sort_by_key(|(shape, _)| std::cmp::Reverse(shape.len()));
    outermost.into_iter().filter_map(template).collect()
}

fn encloses(outer: &[Sample], inner: &[Sample]) -> bool {
    let begins =
        inner[0].shape.strip_prefix(&outer[0].shape).is_some_and(|rest| rest.starts_with(' '));
    let same_role = |(own, other): (&&str, &&str)| {
        own == other || label::is_noise(own) && label::is_noise(other)
    };
    begins && outer.iter().any(|outer| outer.words.iter().zip(&inner[0].words).all(same_role))
}

impl<'a> Sample<'a> {
    fn of(anchor: &Anchor<'a>) -> Option<Self> {
        // An anchor within a record stands for the record, which is unpacked in its own turn.
        let record = anchor.before.find("{\"").filter(|_| anchor.text.trim_end().ends_with('}'));
        let before = &anchor.before[..record.unwrap_or(anchor.before.len())];
        let is_indented = anchor.is_indented && record.is_none();
        let prefix = before.trim_end();
        let spaces = before.len() - prefix.len();
        let ends_cleanly = spaces > 0 || prefix.ends_with(|c| DELIMITERS.contains(c) || c == ':');
        // What stands in a comment or after a marker is a part of the plan that imitates an anchor.
        let is_marker = prefix.trim_start().chars().all(|c| "-+~!#*".contains(c))
            || prefix.ends_with(" #")
            || prefix.ends_with("=#");
        let in_string = prefix.trim_start().starts_with('"')
            && anchor.text.trim_end_matches([',', ' ']).ends_with('"');
        let is_markup = prefix.starts_with('<') && prefix.ends_with('>');
        if is_marker
            || in_string
            || is_markup
            || !ends_cleanly
            || prefix.len() > LONGEST_PREFIX
            || record.is_none() && anchor.is_escaped()
        {
            return None;
        }
        let (mut shape, mut words, mut rest) = (String::new(), Vec::new(), prefix.trim_start());
        while let Some(first) = rest.chars().next() {
            let run = rest
                .find(|c: char| c.is_whitespace() || DELIMITERS.contains(c))
                .unwrap_or(rest.len());
            let word = rest[..run].trim_end_matches(':');
            if word.is_empty() {
                shape.push(if first.is_whitespace() { ' ' } else { first });
                rest = if first.is_whitespace() {
                    rest.trim_start()
                } else {
                    &rest[first.len_utf8()..]
                };
            } else {
                shape.push('W');
                words.push(word);
                rest = &rest[word.len()..];
            }
        }
        // Padding inside brackets comes and goes with the width of what they hold.
        let shape = shape.replace("[ ", "[").replace(" ]", "]");
        let gap = if is_indented { spaces.saturating_sub(2).max(spaces.min(1)) } else { spaces };
        Some(Self { shape, words, gap, gap_is_guessed: is_indented })
    }
}

impl Template {
    fn new(shape: &str, samples: &[Sample], has_inner: bool) -> Option<Self> {
        let piece = |c| match c {
            'W' => WORD.to_owned(),
            ' ' => r"[ \t]+".to_owned(),
            '[' => r"\[ *".to_owned(),
            ']' => r" *\]".to_owned(),
            other => regex::escape(other.encode_utf8(&mut [0; 4])),
        };
        let pattern =
            Regex::new(&format!(r"^[ \t]*{}", shape.chars().map(piece).collect::<String>()))
                .ok()?;
        let follows: Vec<_> = shape.split('W').skip(1).collect();
        let role = |(at, after): (usize, &&str)| {
            Role::of(&samples.iter().map(|s| s.words[at]).collect::<Vec<_>>(), after)
        };
        let roles: Vec<_> = follows.iter().enumerate().map(role).collect();

        let mut best: HashMap<_, &Sample> = HashMap::new();
        for sample in samples {
            let known = best.entry(label::of(&sample.words, &roles)).or_insert(sample);
            if (sample.gap_is_guessed, sample.gap) < (known.gap_is_guessed, known.gap) {
                *known = sample;
            }
        }
        let gap = |sample: &Sample| if has_inner { sample.gap.min(1) } else { sample.gap };
        let has_clock = samples[0]
            .words
            .iter()
            .any(|word| word.matches(':').count() == 2 && word.starts_with(char::is_numeric));
        Some(Self {
            pattern,
            roles,
            has_clock,
            gaps: best.into_iter().map(|(label, sample)| (label, gap(sample))).collect(),
        })
    }

    fn claim<'a>(&self, line: &'a str, template: usize) -> Option<Claim<'a>> {
        let is_the_engines =
            ["Plan: ", "Error: ", "Warning: "].iter().any(|start| line.starts_with(start));
        let groups = self.pattern.captures(line).filter(|_| !is_the_engines)?;
        let words: Vec<_> = groups.iter().skip(1).flatten().map(|word| word.as_str()).collect();
        let label = label::of(&words, &self.roles);
        let (gap, end) = (*self.gaps.get(&label)?, groups.get(0)?.end());
        let spaces = indent(&line[end..]).min(gap);
        let set_off = spaces > 0 || gap == 0 || end == line.len();
        (set_off && !words.contains(&"")).then(|| Claim {
            template,
            label,
            width: end + gap,
            text: &line[end + spaces..],
        })
    }
}
