//! Walks an evaluated value beside an old one, down to the smallest parts that differ.

use std::iter;
use std::rc::Rc;

use super::loose::{self, differs, field, fits, is_unknown, may_differ};
use super::pieces::{self, Piece};
use crate::eval::{Collection, Data, Entry, Kind, Origins, Traced};
use crate::plan::Value;

/// A part of an evaluated value that the old value does not have like that.
#[derive(Clone, Default)]
pub struct Difference {
    /// The keys that lead to the part. Lists add none.
    pub path: Vec<Rc<str>>,
    pub origins: Origins,
    /// The origins among which the cause is to be looked for.
    pub suspects: Origins,
    /// Whether only the old value has the part.
    pub is_missing: bool,
    /// Whether the part is an element of a list that only the new value has.
    pub is_added: bool,
    /// Whether the part is within another difference, and counts only if it has a clear cause.
    pub is_optional: bool,
    /// Whether the part is in a sensitive value.
    pub is_hidden: bool,
    /// Whether the part is known only after apply.
    pub is_unknown: bool,
    /// Whether the missing part is an argument that a block does not set, which its provider may
    /// have filled in.
    pub is_unset: bool,
    /// The old and the new text of the part, as far as it has any.
    pub texts: [String; 2],
}

/// The result of comparing values.
#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    /// The origins of the parts that stay the same.
    pub unchanged: Vec<Origins>,
    /// Whether the old value is that of another source, to which no provider has added anything.
    is_against_source: bool,
    path: Vec<Rc<str>>,
    /// Whether the walk is inside a sensitive value, whose keys must not be named.
    is_hidden: bool,
}

impl Difference {
    pub fn new(origins: Origins) -> Self {
        Self { suspects: origins.clone(), origins, ..Self::default() }
    }

    /// Whether one of the two differences is at or inside the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.path.iter().zip(&other.path).all(|(ours, theirs)| ours == theirs)
    }
}

impl Comparison {
    /// What `ours` has that is not so in `theirs`, which another version of the source gives.
    pub fn of_sources(ours: &Traced, theirs: &Traced) -> Vec<Difference> {
        let mut comparison = Self { is_against_source: true, ..Self::default() };
        comparison.compare(ours, &theirs.to_value(), &Value::Unknown);
        comparison.differences
    }

    /// Compares `value` with `old`. `new` is what the plan makes of it, and is believed where it is
    /// known.
    pub fn compare(&mut self, value: &Traced, old: &Value, new: &Value) {
        if !may_differ(old, new) {
            return self.keep(value, new);
        }
        let was_hidden = self.is_hidden;
        self.is_hidden |= old.is_hidden() || new.is_hidden();
        match (value.document(), value.as_collection()) {
            _ if is_unknown(old) => self.differ(value, old, new),
            (Some(document), _) => {
                match loose::decoded(document, old).zip(loose::decoded(document, new)) {
                    Some((old, new)) => {
                        self.compare(&document.content.clone().through(&value.origins), &old, &new)
                    }
                    None => self.compare_scalar(value, old, new),
                }
            }
            (_, Some(all)) if all.kind.has_keys() => {
                self.compare_maps(value, all, loose::unwrapped(old), loose::unwrapped(new))
            }
            (_, Some(all)) => self.compare_lists(value, all, old, new),
            _ => self.compare_scalar(value, loose::unwrapped(old), loose::unwrapped(new)),
        }
        self.is_hidden = was_hidden;
    }

    /// Records a value that the plan leaves as it is. What does not agree with the plan, as under
    /// `ignore_changes`, proves nothing.
    fn keep(&mut self, value: &Traced, planned: &Value) {
        match &value.data {
            Data::Collection(all) if fits(value, planned) => {
                self.unchanged.extend([value.origins.clone(), all.structure().clone()]);
            }
            Data::Collection(all) if all.kind.has_keys() => {
                let planned = loose::unwrapped(planned);
                for entry in value.entries() {
                    let kept = field(planned, entry.name());
                    self.unchanged.extend((*kept != Value::Null).then(|| entry.presence.clone()));
                    self.keep(&entry.value, kept);
                }
                if all.kind == Kind::Map && all.entries.len() == loose::fields(planned).count() {
                    self.unchanged.push(value.shape());
                }
            }
            Data::Collection(all) => {
                let planned = loose::elements(planned);
                for (entry, at) in value.entries().zip(loose::pairs(&all.entries, planned)) {
                    self.unchanged.extend(at.map(|_| entry.presence));
                    at.inspect(|at| self.keep(&entry.value, &planned[*at]));
                }
                self.unchanged.extend((all.entries.len() == planned.len()).then(|| value.shape()));
            }
            _ if value.is_unknown() => self.unchanged.push(value.all_origins().as_choice()),
            _ if fits(value, planned) => self.unchanged.push(value.all_origins()),
            _ => {}
        }
    }

    fn compare_maps(&mut self, value: &Traced, all: &Collection, old: &Value, new: &Value) {
        let is_block = all.kind == Kind::Block;
        for entry in value.entries() {
            let (was, is) = (field(old, entry.name()), field(new, entry.name()));
            self.path.push(entry.name().into());
            if *was == Value::Null && !is_block && !entry.value.is_blank() && may_differ(was, is) {
                self.push(Difference { is_hidden: is.any(&Value::is_hidden), ..added(&entry) });
            } else if is_block
                && entry.value.is_blank()
                && is_unknown(is)
                && !self.is_against_source
            {
                // The provider fills in an argument that is empty.
            } else {
                self.unchanged.push(entry.presence.clone());
                self.compare(&entry.value, was, is);
            }
            self.path.pop();
        }
        for key in loose::keys_of_both(old, new).filter(|key| all.get(key).is_none()) {
            let (was, is) = (field(old, key), field(new, key));
            // A provider fills in what a block does not set.
            let is_gone = match is_unknown(is) {
                true => (!is_block || self.is_against_source) && !loose::is_blank(was),
                false => {
                    differs(was, is)
                        && *was != Value::Null
                        && !(loose::is_zero(was) && loose::is_zero(is))
                }
            };
            if is_gone {
                self.path.push(key.as_str().into());
                let texts = [loose::text(was).unwrap_or_default().to_owned(), String::new()];
                self.push(Difference {
                    is_unset: is_block,
                    texts,
                    ..self.missing(value, Some(key))
                });
                self.path.pop();
            }
        }
    }

    fn compare_lists(&mut self, value: &Traced, all: &Collection, old: &Value, new: &Value) {
        let (olds, news) = (loose::elements(old), loose::elements(new));
        let (in_old, in_new) = (loose::pairs(&all.entries, olds), loose::pairs(&all.entries, news));
        let mut is_kept = vec![false; olds.len()];
        // Any element may be in any place.
        self.is_hidden |= olds.iter().chain(news).any(Value::is_hidden);
        for ((entry, was), is) in value.entries().zip(in_old).zip(in_new) {
            match was {
                Some(was) => {
                    is_kept[was] = true;
                    self.unchanged.extend(fits(&entry.value, &olds[was]).then_some(entry.presence));
                    self.compare(
                        &entry.value,
                        &olds[was],
                        is.map_or(&Value::Unknown, |is| &news[is]),
                    );
                }
                None => self.push(Difference { is_added: true, ..added(&entry) }),
            }
        }
        for (gone, _) in olds.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            let texts = [loose::text(gone).unwrap_or_default().to_owned(), String::new()];
            self.push(Difference { texts, ..self.missing(value, loose::text(gone)) });
        }
    }

    fn compare_scalar(&mut self, value: &Traced, old: &Value, new: &Value) {
        let is_right = fits(value, new);
        match loose::text(old) {
            _ if is_right && fits(value, old) => self.unchanged.push(value.all_origins()),
            Some(text)
                if is_right && value.is_string() && chosen_otherwise(value, old).is_none() =>
            {
                for piece in pieces::compare(value.pieces(), text) {
                    match piece {
                        Piece::Same(origins) => self.unchanged.push(origins),
                        Piece::Different(difference) => self.push(difference),
                    }
                }
            }
            _ => self.differ(value, old, new),
        }
    }

    /// Records a value that differs as a whole.
    fn differ(&mut self, value: &Traced, old: &Value, new: &Value) {
        let origins = value.all_origins();
        let suspects = match chosen_otherwise(value, old) {
            Some(choice) => choice,
            // Where the evaluator is wrong or knows less than the plan, less is claimed.
            None if !fits(value, new) => origins.as_choice(),
            None => origins.clone(),
        };
        let is_unknown = loose::has_unknown(new) && !value.is_wholly_known();
        let new = loose::text(new).map_or_else(|| value.pattern(), str::to_owned);
        let texts = [loose::text(old).unwrap_or_default().to_owned(), new];
        self.push(Difference { origins, suspects, texts, is_unknown, ..Difference::default() });
    }

    /// The difference for an entry that `collection` has lost.
    fn missing(&self, collection: &Traced, name: Option<&str>) -> Difference {
        let name = name.filter(|_| !self.is_hidden).unwrap_or_default();
        Difference { is_missing: true, ..Difference::new(collection.shape().lacking(name)) }
    }

    fn push(&mut self, difference: Difference) {
        self.differences.push(Difference {
            path: self.path.clone(),
            is_hidden: self.is_hidden || difference.is_hidden,
            ..difference
        });
    }
}

/// The difference for an entry that is new. It is suspected for being there, and not for its value.
fn added(Entry { value, presence, .. }: &Entry) -> Difference {
    let own = value.all_origins();
    let origins =
        presence.and(&if value.as_collection().is_some() { own.as_context() } else { own });
    let texts = [String::new(), value.text().as_deref().unwrap_or_default().to_owned()];
    Difference { origins, texts, ..Difference::new(presence.clone()) }
}

/// What chose `value`, if another choice would have given `old`.
pub fn chosen_otherwise(value: &Traced, old: &Value) -> Option<Origins> {
    let all = iter::successors(value.alternative.as_ref(), |alternative| alternative.next.as_ref());
    let fitting = all.filter(|alternative| !is_unknown(old) && fits(&alternative.value, old));
    Some(Origins::from_iter(fitting.map(|each| each.choice.clone()))).filter(|all| !all.is_empty())
}
