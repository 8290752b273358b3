//! Takes values out of collections.

use super::expression::{Evaluated, Stop};
use super::{Data, Entry, Kind, Origin, Origins, Traced};

/// `collection[key]`
pub fn index(collection: &Traced, key: &Traced) -> Evaluated {
    let choice = key.all_origins().as_choice();
    let (Some(all), Some(name)) = (collection.as_collection(), key.text()) else {
        return match &collection.data {
            Data::Unknown(address) => {
                let address =
                    address.as_ref().zip(key.text()).map(|(address, name)| match key.data {
                        Data::Number(_) => format!("{address}[{name}]").into(),
                        _ => format!("{address}.{name}").into(),
                    });
                Ok(Traced::new(Data::Unknown(address), collection.origins.and(&choice)))
            }
            Data::Collection(_) if key.is_unknown() => {
                Ok(Traced::unknown(collection.all_origins().as_choice().and(&key.all_origins())))
            }
            _ => Err(Stop::Error(collection.origins.and(&choice))),
        };
    };
    if all.kind.has_keys() {
        let missing = || Stop::Error(collection.shape().lacking(&name).and(&choice));
        let entry = all.get(&name).ok_or_else(missing)?;
        let value = entry.value.clone().with(&entry.presence.as_context());
        return Ok(value.through(&collection.origins).with(&choice));
    }
    let at = name.parse().ok().filter(|at| *at < all.entries.len() && all.kind == Kind::List);
    let at = at.ok_or_else(|| Stop::Error(collection.membership().and(&choice)))?;
    Ok(element_at(collection, at).with(&choice))
}

/// The element at a valid position of a list.
pub fn element_at(list: &Traced, at: usize) -> Traced {
    let entries = list.as_collection().map_or(&[][..], |all| &all.entries);
    let mut value = entries[at].value.clone();
    // An element that is inserted or removed shifts the others by one.
    let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().flatten();
    for neighbour in neighbours.filter_map(|at| entries.get(at)) {
        if neighbour.value.is_string() && neighbour.value.text() != value.text() {
            value = value.or(neighbour.value.clone(), list.shape());
        }
    }
    value.through(&list.origins).with(&list.membership().as_context())
}

/// The entries of a collection with the keys that `for` gives them: an index in a list, and the
/// value itself in a set.
pub fn iterate(collection: &Traced) -> impl Iterator<Item = Entry> {
    let kind = collection.as_collection().map(|all| all.kind);
    collection.entries().enumerate().map(move |(at, entry)| match kind {
        Some(Kind::List) => {
            let key = Traced::new(Data::Number(at as f64), collection.membership().as_context());
            Entry { key, ..entry }
        }
        Some(Kind::Set) => Entry { key: entry.value.clone(), ..entry },
        _ => entry,
    })
}

/// `key` as a string. `None` if it is unknown or is no scalar.
pub fn to_key(key: Traced) -> Option<Traced> {
    let text = key.text()?;
    Some(if key.is_string() { key } else { Traced::new(Data::Text(text), key.origins) })
}

/// `fallback`, which is taken because of `why`: an error, a null or an argument that is not set.
///
/// Hardly anyone edits a fallback to be empty. So if a value turns empty, `why` is suspected first.
pub fn fall_back(fallback: Traced, why: &Origins) -> Traced {
    match fallback.as_collection() {
        _ if !fallback.is_blank() => fallback.with(&why.as_context()),
        Some(all) => {
            Traced::collection(all.kind, Vec::new(), why.and(&fallback.shape().as_context()))
        }
        None => Traced::new(fallback.data.clone(), why.and(&fallback.all_origins().as_context())),
    }
}

/// A set of `elements`. Unless they are known scalars, their order and number are a guess.
pub fn to_set(elements: impl IntoIterator<Item = Entry>, shape: Origins) -> Traced {
    // An element of a set is its value, so it comes and goes as that changes.
    let entry = |entry: Entry| match entry.value.text() {
        Some(_) => {
            Entry::element(entry.value.clone(), entry.presence.and(&entry.value.all_origins()))
        }
        None => Entry::element(entry.value, entry.presence),
    };
    let mut entries: Vec<_> = elements.into_iter().map(entry).collect();
    if entries.iter().all(|entry| entry.value.text().is_some()) {
        if entries.iter().all(|entry| matches!(entry.value.data, Data::Number(_))) {
            let number = |entry: &Entry| entry.value.number().unwrap_or_default();
            entries.sort_by(|a, b| number(a).total_cmp(&number(b)));
        } else {
            entries.sort_by_key(|entry| entry.value.text());
        }
        entries.dedup_by(|a, b| a.value.text() == b.value.text());
    } else if entries.len() > 1 {
        return Traced::collection(Kind::Set, entries, shape).with(&Origin::Inexact.into());
    }
    Traced::collection(Kind::Set, entries, shape)
}
