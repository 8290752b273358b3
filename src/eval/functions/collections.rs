//! Functions of lists, sets and maps. Each element keeps the reason why it exists.

use foldhash::HashSet;

use super::{chosen, kind, number, origins_of, text};
use crate::eval::access::{element_at, fall_back, index, to_key, to_set};
use crate::eval::expression::{Evaluated, Stop, are_equal};
use crate::eval::{Data, Entry, Kind, Origins, Traced};

/// The longest list that `range` makes in the engines.
const MAX_RANGE: usize = 1024;

/// A larger `setproduct` is not worked out.
const MAX_PRODUCT: usize = 100_000;

/// The result of the function `name`. `None` if it is not one of these.
pub fn call(name: &str, args: &[Traced], shape: &Origins) -> Option<Evaluated> {
    Some(match (name, args) {
        ("length", [value]) => length(value),
        ("merge", _) => joined(Kind::Map, args.iter().filter(|map| !map.is_null()), args, shape),
        ("concat", _) => joined(Kind::List, args.iter(), args, shape),
        ("setunion", _) => joined(Kind::List, args.iter(), args, shape).map(|all| set(&all)),
        ("flatten", [list]) => flatten(list),
        ("toset" | "tolist" | "tomap", [null]) if null.is_null() => Ok(null.clone()),
        ("toset", [list]) => kind(list).map(|_| set(list)),
        ("tolist", [list]) => each(list, |entry| entry.value),
        ("tomap", [map]) => kind(map).map(|_| map.clone()),
        ("keys", [map]) => each(map, |entry| entry.key),
        ("values", [map]) => each(map, |entry| entry.value),
        ("lookup", [map, key]) => index(map, key),
        ("lookup", [map, key, default]) => kind(map).and_then(|_| match index(map, key) {
            Err(Stop::Error(why)) => Ok(fall_back(default.clone(), &why)),
            found => found,
        }),
        ("element", [list, at]) => element(list, at),
        ("one", [list]) => kind(list).map(|_| match list.entries().next() {
            Some(only) => only.value.with(&only.presence.as_context()),
            None => Traced::new(Data::Null, list.shape()),
        }),
        ("coalesce", _) => {
            first(args, |value| value.is_null() || value.is_string() && value.is_blank())
        }
        ("coalescelist", _) => first(args, Traced::is_blank),
        ("compact", [list]) => {
            filtered(list, |value| Ok(!value.is_null() && !text(value)?.is_empty()))
        }
        ("distinct", [list]) => {
            let mut seen = HashSet::default();
            filtered(list, |value| known(value).map(|_| seen.insert(value.to_value())))
        }
        ("setsubtract" | "setintersection", [list, other]) => {
            let is_kept =
                |value: &Traced| Ok(position(other, value)?.is_some() == (name != "setsubtract"));
            filtered(list, is_kept).map(|kept| set(&kept).with(&other.all_origins().as_choice()))
        }
        ("contains", [list, value]) => {
            position(list, value).map(|at| chosen(Data::Bool(at.is_some()), args))
        }
        ("index", [list, value]) => position(list, value).and_then(|at| {
            let at = at.ok_or_else(|| Stop::Error(origins_of(args)))?;
            Ok(chosen(Data::Number(at as f64), args))
        }),
        ("sort", [list]) => sort(list),
        ("reverse", [list]) => kind(list)
            .map(|_| self::list(Vec::from_iter(list.entries()).into_iter().rev(), list.shape())),
        ("slice", [list, from, to]) => slice(list, from, to),
        ("range", _) => range(args),
        ("zipmap", [keys, values]) => zipmap(keys, values),
        ("setproduct", _) => product(args),
        _ => return None,
    })
}

fn list(entries: impl IntoIterator<Item = Entry>, shape: Origins) -> Traced {
    Traced::collection(Kind::List, entries.into_iter().collect(), shape)
}

fn set(list: &Traced) -> Traced {
    to_set(list.entries(), list.shape())
}

fn known(value: &Traced) -> Result<(), Stop> {
    if value.is_wholly_known() { Ok(()) } else { Err(Stop::Unknown) }
}

/// A list with one `part` of each entry.
fn each(collection: &Traced, part: fn(Entry) -> Traced) -> Evaluated {
    kind(collection)?;
    let element = |entry: Entry| Entry {
        presence: entry.presence.clone(),
        ..Entry::element(part(entry), Origins::default())
    };
    Ok(list(collection.entries().map(element), collection.shape()))
}

fn length(value: &Traced) -> Evaluated {
    Ok(match value.as_collection() {
        Some(all) => Traced::new(Data::Number(all.entries.len() as f64), value.membership()),
        None => {
            chosen(Data::Number(text(value)?.chars().count() as f64), std::slice::from_ref(value))
        }
    })
}

/// All entries of `parts`, which are among `args`.
fn joined<'a>(
    result: Kind,
    parts: impl Iterator<Item = &'a Traced>,
    args: &[Traced],
    shape: &Origins,
) -> Evaluated {
    let mut entries = Vec::new();
    for part in parts {
        kind(part)?;
        entries.extend(part.entries());
    }
    let own: Origins = args.iter().map(Traced::shape).collect();
    // The collection that is expanded into arguments is the likelier to lose an entry.
    let own = if shape.is_empty() { own } else { own.as_choice() };
    Ok(Traced::collection(result, entries, shape.and(&own)))
}

fn flatten(outer: &Traced) -> Evaluated {
    kind(outer)?;
    let (mut entries, mut shape) = (Vec::new(), outer.shape());
    for entry in outer.entries() {
        match entry.value.as_collection() {
            Some(inner) if !inner.kind.has_keys() => {
                let inner = flatten(&entry.value)?;
                shape = shape.and(&inner.shape().as_choice());
                let within =
                    |each: Entry| Entry { presence: each.presence.and(&entry.presence), ..each };
                entries.extend(inner.entries().map(within));
            }
            None if matches!(entry.value.data, Data::Unknown(_)) => return Err(Stop::Unknown),
            _ => entries.push(entry),
        }
    }
    Ok(list(entries, shape))
}

fn element(list: &Traced, at: &Traced) -> Evaluated {
    kind(list)?;
    let len = list.as_collection().map_or(0, |all| all.entries.len() as i64);
    let wrapped = (number(at)? as i64).checked_rem_euclid(len);
    let wrapped = wrapped.ok_or_else(|| Stop::Error(list.shape()))?;
    Ok(element_at(list, wrapped as usize).with(&at.all_origins().as_choice()))
}

/// The first of `args` that is not skipped.
fn first(args: &[Traced], is_skipped: impl Fn(&Traced) -> bool) -> Evaluated {
    let at = args
        .iter()
        .position(|arg| !is_skipped(arg))
        .ok_or_else(|| Stop::Error(origins_of(args)))?;
    match &args[at] {
        // An unknown value may turn out to be skipped.
        value if matches!(value.data, Data::Unknown(_)) => {
            Ok(Traced::unknown(origins_of(&args[at..])))
        }
        value => Ok(value.clone().with(&origins_of(&args[..at]).as_context())),
    }
}

fn filtered(all: &Traced, mut is_kept: impl FnMut(&Traced) -> Result<bool, Stop>) -> Evaluated {
    kind(all)?;
    let (mut kept, mut shape) = (Vec::new(), all.shape().as_choice());
    for entry in all.entries() {
        let choice = entry.value.all_origins().as_choice();
        match is_kept(&entry.value)? {
            true => kept.push(Entry { presence: entry.presence.and(&choice), ..entry }),
            false => shape = shape.and(&choice),
        }
    }
    Ok(list(kept, shape))
}

fn position(list: &Traced, wanted: &Traced) -> Result<Option<usize>, Stop> {
    kind(list)?;
    for (at, entry) in list.as_collection().iter().flat_map(|all| &all.entries).enumerate() {
        if are_equal(&entry.value, wanted).ok_or(Stop::Unknown)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

fn sort(unsorted: &Traced) -> Evaluated {
    kind(unsorted)?;
    let as_string = |entry: Entry| Some(Entry { value: to_key(entry.value.clone())?, ..entry });
    let mut entries =
        unsorted.entries().map(as_string).collect::<Option<Vec<_>>>().ok_or(Stop::Unknown)?;
    entries.sort_by_key(|entry| entry.value.text());
    Ok(list(entries, unsorted.shape()))
}

fn slice(whole: &Traced, from: &Traced, to: &Traced) -> Evaluated {
    kind(whole)?;
    let bounds = from.all_origins().and(&to.all_origins());
    let entries = Vec::from_iter(whole.entries());
    let part = entries.get(number(from)? as usize..number(to)? as usize);
    let part = part.ok_or_else(|| Stop::Error(bounds.and(&whole.shape())))?;
    let entry = |e: &Entry| {
        Entry::element(e.value.clone(), bounds.as_choice().and(&e.presence.as_context()))
    };
    Ok(list(part.iter().map(entry), bounds.and(&whole.shape().as_context())))
}

fn range(args: &[Traced]) -> Evaluated {
    let (start, limit, step) = match args.iter().map(number).collect::<Result<Vec<_>, _>>()?[..] {
        [limit] => (0.0, limit, limit.signum()),
        [start, limit] => (start, limit, (limit - start).signum()),
        [start, limit, step] => (start, limit, step),
        _ => return Err(Stop::Unknown),
    };
    let origins = origins_of(args);
    let numbers = (0..MAX_RANGE).map(|at| start + at as f64 * step);
    let entry = |number| Entry::element(Data::number(number).into(), origins.as_choice());
    Ok(list(numbers.take_while(|number| (limit - number) * step > 0.0).map(entry), origins.clone()))
}

fn zipmap(keys: &Traced, values: &Traced) -> Evaluated {
    kind(keys).and(kind(values))?;
    let entry = |(key, value): (Entry, Entry)| {
        let presence = key.presence.and(&key.value.all_origins());
        Some(Entry { key: to_key(key.value)?, value: value.value, presence })
    };
    let entries = keys.entries().zip(values.entries()).map(entry).collect::<Option<_>>();
    Ok(Traced::collection(Kind::Map, entries.ok_or(Stop::Unknown)?, keys.shape()))
}

fn product(factors: &[Traced]) -> Evaluated {
    let mut rows: Vec<Vec<Entry>> = vec![Vec::new()];
    for factor in factors {
        kind(factor)?;
        let extended =
            |row: &Vec<Entry>| Vec::from_iter(factor.entries().map(|e| [&row[..], &[e]].concat()));
        rows = rows.iter().flat_map(extended).take(MAX_PRODUCT).collect();
    }
    let entry = |row: Vec<Entry>| {
        let presence = row.iter().map(|entry| entry.presence.clone()).collect();
        Entry::element(list(row, Origins::default()), presence)
    };
    let is_whole = rows.len() < MAX_PRODUCT;
    let shape = factors.iter().map(Traced::shape).collect();
    is_whole.then(|| list(rows.into_iter().map(entry), shape)).ok_or(Stop::Unknown)
}
