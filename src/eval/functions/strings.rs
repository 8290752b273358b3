//! Functions of strings. Those that join strings keep the parts.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::{chosen, elements, made, number, origins_of, text};
use crate::eval::expression::{Evaluated, Stop};
use crate::eval::{Data, Entry, Kind, Origins, Traced};

/// A verb of `format`: its flags, width, precision, argument number and letter.
static VERB: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%([-+# 0]*)(\d*)(\.\d+)?(?:\[(\d+)\])?([a-zA-Z%])").unwrap());

/// The result of the function `name`. `None` if it is not one of these.
pub fn call(name: &str, args: &[Traced]) -> Option<Evaluated> {
    let test = |test: fn(&str, &str) -> bool| {
        Ok(chosen(Data::Bool(test(&text(&args[0])?, &text(&args[1])?)), args))
    };
    let cut = |cut: fn(&str, &str) -> String| {
        Ok(made(Data::Text(cut(&text(&args[0])?, &text(&args[1])?).into()), args))
    };
    Some(match (name, args) {
        ("format", [pattern, values @ ..]) => format(pattern, values),
        ("formatlist", [pattern, values @ ..]) => format_list(pattern, values),
        ("join", [separator, list]) => join(separator, list),
        ("split", [separator, whole]) => split(separator, whole),
        ("lower", [value]) => each_piece(value, str::to_lowercase),
        ("upper", [value]) => each_piece(value, str::to_uppercase),
        ("trimspace", [value]) => trimmed(value, str::trim),
        ("chomp", [value]) => trimmed(value, |text| text.trim_end_matches(['\r', '\n'])),
        ("trim", [_, _]) => cut(|text, set| text.trim_matches(|c| set.contains(c)).to_owned()),
        ("trimprefix", [_, _]) => {
            cut(|text, start| text.strip_prefix(start).unwrap_or(text).to_owned())
        }
        ("trimsuffix", [_, _]) => {
            cut(|text, end| text.strip_suffix(end).unwrap_or(text).to_owned())
        }
        ("startswith", [_, _]) => test(|text, start| text.starts_with(start)),
        ("endswith", [_, _]) => test(|text, end| text.ends_with(end)),
        ("strcontains", [_, _]) => test(|text, part| text.contains(part)),
        ("replace", [_, _, _]) => replace(args),
        ("substr", [_, _, _]) => substring(args),
        ("regex" | "regexall", [_, _]) => search(args, name == "regexall"),
        _ => return None,
    })
}

fn template(parts: Vec<Traced>) -> Traced {
    Traced::template(parts, Origins::default(), None)
}

fn format(pattern: &Traced, values: &[Traced]) -> Evaluated {
    let (written, origins) = (text(pattern)?, pattern.all_origins());
    // One literal is cut into several pieces, so a piece that stays proves nothing about it.
    let piece = |text: &str| Traced::new(Data::Text(text.into()), origins.as_choice());
    let (mut parts, mut end, mut next) = (Vec::new(), 0, 0usize);
    for verb in VERB.captures_iter(&written) {
        let place = verb.get_match().range();
        parts.push(piece(&written[end..place.start]));
        end = place.end;
        if &verb[5] == "%" {
            parts.push(piece("%"));
            continue;
        }
        next = verb.get(4).and_then(|number| number.as_str().parse().ok()).unwrap_or(next + 1);
        let value = values.get(next.wrapping_sub(1)).ok_or(Stop::Unknown)?;
        if value.is_null() && &verb[5] != "v" {
            return Err(Stop::Error(value.all_origins()));
        }
        let width = verb[2].parse::<u8>().map_or(0, usize::from);
        // `%v` writes a large or a small number with an exponent.
        let is_scalar = match value.data {
            Data::Number(number) => number.fract() == 0.0 && number.abs() < 1e6,
            _ => value.text().is_some() || value.is_string(),
        };
        let whole = value.number().filter(|number| number.fract() == 0.0);
        let formatted = match (&verb[1], width, verb.get(3), &verb[5], whole) {
            ("", 0, None, "s", _) => Some(value.clone()),
            ("", 0, None, "v" | "t", _) if is_scalar => Some(value.clone()),
            ("", _, None, "d", Some(n)) => Some(format!("{n:width$}").as_str().into()),
            ("0", _, None, "d", Some(n)) => Some(format!("{n:0width$}").as_str().into()),
            _ => None,
        };
        let formatted = formatted.unwrap_or_else(|| Data::Unknown(None).into());
        let is_new = formatted.origins.is_empty() && !matches!(formatted.data, Data::Template(_));
        parts.push(if is_new { formatted.with(&value.all_origins()) } else { formatted });
    }
    parts.push(piece(&written[end..]));
    parts.retain(|part| !part.is_blank());
    Ok(template(parts).with(&origins.as_context()))
}

fn format_list(pattern: &Traced, values: &[Traced]) -> Evaluated {
    if values.iter().any(|value| matches!(value.data, Data::Unknown(_))) {
        return Err(Stop::Unknown);
    }
    let lists: Vec<Vec<_>> = values.iter().map(|value| value.entries().collect()).collect();
    let first_list =
        values.iter().position(|value| value.as_collection().is_some()).ok_or(Stop::Unknown)?;
    let row = |(at, entry): (usize, &Entry)| {
        let value = |(list, whole): (&Vec<Entry>, &Traced)| {
            list.get(at).map_or(whole, |e| &e.value).clone()
        };
        let row: Vec<_> = lists.iter().zip(values).map(value).collect();
        Ok(Entry::element(format(pattern, &row)?, entry.presence.clone()))
    };
    let rows = lists[first_list].iter().enumerate().map(row).collect::<Result<_, _>>()?;
    Ok(Traced::collection(Kind::List, rows, values[first_list].shape()))
}

fn join(separator: &Traced, list: &Traced) -> Evaluated {
    elements(list)?;
    let mut parts = Vec::new();
    for entry in list.entries() {
        let presence = entry.presence.as_choice();
        // A separator comes and goes with the elements.
        let between = Traced::new(separator.data.clone(), separator.origins.as_context());
        parts.extend((!parts.is_empty()).then_some(between));
        parts.push(entry.value.with(&presence));
    }
    Ok(Traced::template(parts, list.shape(), None))
}

fn split(separator: &Traced, whole: &Traced) -> Evaluated {
    let (between, origins) = (text(separator)?, whole.all_origins().as_choice());
    if between.is_empty() {
        return Err(Stop::Unknown);
    }
    let part = |part: &str| Entry::element(Traced::from(part).with(&origins), origins.clone());
    Ok(Traced::collection(
        Kind::List,
        text(whole)?.split(&*between).map(part).collect(),
        origins.clone(),
    ))
}

fn each_piece(value: &Traced, change: fn(&str) -> String) -> Evaluated {
    if value.is_null() || value.as_collection().is_some() {
        return Err(Stop::Error(value.all_origins()));
    }
    let piece = |piece: Traced| match piece.text().filter(|text| text.is_ascii()) {
        Some(text) => Traced::new(Data::Text(change(&text).into()), piece.origins),
        None => Traced::unknown(piece.origins),
    };
    Ok(template(value.pieces().into_iter().map(piece).collect()))
}

/// The part of `value` that `trim` leaves, with its pieces.
fn trimmed(value: &Traced, trim: fn(&str) -> &str) -> Evaluated {
    let whole = text(value)?;
    let kept = trim(&whole);
    let start = kept.as_ptr().addr() - whole.as_ptr().addr();
    let mut offset = 0;
    let piece = |piece: Traced| {
        let len = piece.text().map_or(0, |text| text.len());
        offset += len;
        let [from, to] = [offset - len, offset].map(|at| at.clamp(start, start + kept.len()));
        Traced::new(Data::Text(whole[from..to].into()), piece.origins)
    };
    Ok(template(value.pieces().into_iter().map(piece).collect()))
}

fn replace(args: &[Traced]) -> Evaluated {
    let (whole, old, new) = (text(&args[0])?, text(&args[1])?, text(&args[2])?);
    let replaced = match old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(pattern) => regex(pattern)?.replace_all(&whole, &*new).into_owned(),
        None => whole.replace(&*old, &new),
    };
    let result = made(Data::Text(replaced.into()), &args[..1]);
    Ok(result.with(&origins_of(&args[1..]).as_choice()))
}

fn substring(args: &[Traced]) -> Evaluated {
    let (whole, offset, length) = (text(&args[0])?, number(&args[1])?, number(&args[2])?);
    // The engines count what a reader sees as one character.
    whole.is_ascii().then_some(()).ok_or(Stop::Unknown)?;
    let start = if offset < 0.0 { whole.len() as f64 + offset } else { offset };
    let length = if length < 0.0 { whole.len() } else { length as usize };
    let part: String = whole.chars().skip(start as usize).take(length).collect();
    Ok(chosen(Data::Text(part.into()), args))
}

/// `regex`, or `regexall` if `finds_all`.
fn search(args: &[Traced], finds_all: bool) -> Evaluated {
    let (pattern, whole) = (regex(&text(&args[0])?)?, text(&args[1])?);
    let origins = origins_of(args).as_choice();
    if pattern.capture_names().any(|name| name.is_some()) {
        return Err(Stop::Unknown);
    }
    let list = |values: Vec<Traced>| {
        let entries = values.into_iter().map(|value| Entry::element(value, Origins::default()));
        Traced::collection(Kind::List, entries.collect(), Origins::default())
    };
    let group =
        |group: Option<regex::Match>| group.map(|found| found.as_str().into()).unwrap_or_default();
    let mut matches = pattern.captures_iter(&whole).map(|groups| match groups.len() {
        1 => group(groups.get(0)),
        _ => list(groups.iter().skip(1).map(group).collect()),
    });
    let found = if finds_all { Some(list(matches.collect())) } else { matches.next() };
    found.map(|found| found.with(&origins)).ok_or(Stop::Error(origins))
}

/// Compiles `pattern`. A module uses the same one for each instance, so each is kept.
fn regex(pattern: &str) -> Result<Rc<Regex>, Stop> {
    thread_local!(static COMPILED: RefCell<HashMap<String, Option<Rc<Regex>>>> = RefCell::default());
    let compile = || Regex::new(pattern).ok().map(Rc::new);
    COMPILED
        .with_borrow_mut(|all| all.entry(pattern.to_owned()).or_insert_with(compile).clone())
        .ok_or(Stop::Unknown)
}
