//! Finds the pieces of a string that have to give way for the rest to match an old text.

use std::ops::Range;

use super::compare::Difference;
use crate::eval::{ANY_TEXT, Origins, Traced};

/// More pieces than this in one gap are taken for a single edit, such as a new paragraph.
const MAX_APART: usize = 4;

/// What became of some pieces of a string.
pub enum Piece {
    Same(Origins),
    Different(Difference),
}

/// Pieces that are not found, and the old text that stands in their place.
struct Gap<'a> {
    pieces: Range<usize>,
    old: &'a str,
}

pub fn compare(pieces: Vec<Traced>, old: &str) -> Vec<Piece> {
    let texts: Vec<_> = pieces.iter().map(Traced::pattern).collect();
    let mut is_same = vec![true; pieces.len()];
    let mut results = Vec::new();
    let (whole, shapes) = (old, (0..texts.len()).filter(|at| texts[*at].is_empty()));
    let shapes = Origins::from_iter(shapes.map(|at| pieces[at].origins.clone())).as_choice();
    for Gap { pieces: range, old } in gaps(&texts, whole) {
        // An empty piece at the edge of a gap may have held its text.
        let is_empty = |at: &usize| texts[*at].is_empty();
        let start = range.start - (0..range.start).rev().take_while(is_empty).count();
        let end = range.end + (range.end..texts.len()).take_while(is_empty).count();
        is_same[start..end].fill(false);
        let (holes, known): (Vec<_>, Vec<_>) =
            (start..end).partition(|at| pieces[*at].is_unknown());
        let new: String = known.iter().map(|at| texts[*at].as_str()).collect();
        let mut origins: Origins = known.iter().map(|at| pieces[*at].origins.clone()).collect();
        let is_only_removal = new.is_empty() && holes.is_empty();
        if is_only_removal {
            // The old text was cut from a neighbour, or from a list that is joined here.
            let neighbours =
                start.checked_sub(1).into_iter().chain((end < texts.len()).then_some(end));
            for at in neighbours {
                is_same[at] = false;
                origins = origins.and(&pieces[at].origins.as_choice());
            }
            origins = origins.and(&shapes);
        }
        if is_only_removal || !new.is_empty() {
            // Text that the old string has elsewhere may only have shifted, as a list changed.
            let has_shifted = !new.is_empty()
                && !shapes.is_empty()
                && known.iter().all(|at| whole.contains(&texts[*at]));
            let suspects =
                if has_shifted { origins.as_choice().and(&shapes) } else { origins.clone() };
            let (texts, is_missing) = ([old.to_owned(), new], is_only_removal);
            results.push(Piece::Different(Difference {
                origins,
                suspects,
                texts,
                is_missing,
                ..Difference::default()
            }));
        }
        // Pieces that are next to each other may each have an edit of their own.
        for at in known
            .iter()
            .filter(|at| (2..=MAX_APART).contains(&known.len()) && !whole.contains(&texts[**at]))
        {
            let texts = [old.to_owned(), texts[*at].clone()];
            results.push(Piece::Different(Difference {
                texts,
                is_optional: true,
                ..Difference::new(pieces[*at].origins.clone())
            }));
        }
        results.extend(holes.iter().map(|at| {
            Piece::Different(Difference {
                is_unknown: true,
                ..Difference::new(pieces[*at].origins.clone())
            })
        }));
    }
    let kept = pieces
        .into_iter()
        .zip(&texts)
        .zip(is_same)
        .filter(|((_, text), is_same)| *is_same && !text.is_empty());
    results.extend(kept.map(|((piece, _), _)| Piece::Same(piece.origins)));
    results
}

/// Matches pieces at both ends of `old`, and then the longest one that is found in between.
fn gaps<'a>(texts: &[String], old: &'a str) -> Vec<Gap<'a>> {
    let is_findable = |at: usize| texts[at] != ANY_TEXT;
    let (mut pending, mut gaps) = (vec![Gap { pieces: 0..texts.len(), old }], Vec::new());
    while let Some(Gap { mut pieces, mut old }) = pending.pop() {
        while let Some(rest) = pieces
            .clone()
            .next()
            .filter(|at| is_findable(*at))
            .and_then(|at| old.strip_prefix(&texts[at]))
        {
            (pieces.start, old) = (pieces.start + 1, rest);
        }
        while let Some(rest) = pieces
            .clone()
            .next_back()
            .filter(|at| is_findable(*at))
            .and_then(|at| old.strip_suffix(&texts[at]))
        {
            (pieces.end, old) = (pieces.end - 1, rest);
        }
        let mut longest_first: Vec<_> =
            pieces.clone().filter(|at| is_findable(*at) && !texts[*at].is_empty()).collect();
        longest_first.sort_by_key(|at| std::cmp::Reverse(texts[*at].len()));
        match longest_first.into_iter().find_map(|at| Some((at, old.split_once(&texts[at])?))) {
            Some((at, (before, after))) => pending.extend([
                Gap { pieces: at + 1..pieces.end, old: after },
                Gap { pieces: pieces.start..at, old: before },
            ]),
            None if pieces.is_empty() && old.is_empty() => {}
            None => gaps.push(Gap { pieces, old }),
        }
    }
    gaps
}
