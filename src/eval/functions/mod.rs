//! The functions of the Terraform language that modules commonly use. Any other gives an unknown
//! value with the origins of its arguments.

mod collections;
mod encoding;
mod network;
mod strings;

use std::rc::Rc;

use super::access::{fall_back, iterate};
use super::expression::{Evaluated, Stop, edit_of, logical};
use super::syntax::{Expr, Format, Op};
use super::types::{has_mixed_types, to_primitive};
use super::{ANY_TEXT, Data, Kind, Origin, Origins, Scope, Traced};

/// The parts of the names of functions whose result changes with any change of their input.
const HASHES: &[&str] = &["sha1", "sha256", "sha512", "md5", "base64", "urlencode", "uuidv5"];

/// The functions that convert their elements to one type.
const UNIFYING: &[&str] =
    &["coalesce", "coalescelist", "distinct", "setunion", "tolist", "tomap", "toset"];

impl Scope<'_> {
    pub(super) fn call(&self, name: &str, args: &[Expr], expands_last: bool) -> Evaluated {
        match (name, args) {
            ("try", _) => return self.first_without_error(args),
            ("can", [attempt]) => return Ok(can(self.evaluate(attempt))),
            ("jsondecode" | "yamldecode", [inner]) => {
                let format = if name == "jsondecode" { Format::Json } else { Format::Yaml };
                if let (Op::Call { name, .. }, [path]) = (&inner.op, &inner.args[..])
                    && name == "file"
                    && let Some(content) = self.file(&self.operand(path)?, format, self.unbound())
                {
                    return Ok(content.through(&edit_of(inner)));
                }
            }
            _ => {}
        }
        let mut values = args.iter().map(|arg| self.operand(arg)).collect::<Result<Vec<_>, _>>()?;
        let mut shape = Origins::default();
        if let Some(last) = values.pop_if(|last| expands_last && !last.is_unknown()) {
            values
                .extend(last.entries().map(|entry| entry.value.with(&entry.presence.as_context())));
            shape = last.shape();
        }
        match self.function(name, &values, &shape) {
            Ok(value) if UNIFYING.contains(&name) && has_mixed_types(&values) => {
                Ok(value.with(&Origin::Inexact.into()))
            }
            Err(Stop::Unknown) => {
                let origins = origins_of(&values).and(&shape);
                let is_hash = HASHES.iter().any(|part| name.contains(part));
                let content = match &values[..] {
                    [path] if name.starts_with("file") => {
                        self.file(path, Format::Text, self.unbound())
                    }
                    _ => None,
                };
                Ok(Traced::unknown(match content {
                    Some(content) => content.all_origins(),
                    None if is_hash => origins,
                    None if name.starts_with("file") || name == "templatefile" => {
                        // The file is not at hand, so the call stands for its content.
                        let call = args.first().and_then(|arg| arg.parent());
                        call.iter()
                            .map(Origins::node)
                            .collect::<Origins>()
                            .and(&origins.as_choice())
                    }
                    None => origins.as_choice(),
                }))
            }
            result => result,
        }
    }

    /// `shape` is what decided how many arguments there are.
    fn function(&self, name: &str, args: &[Traced], shape: &Origins) -> Evaluated {
        match (name, args) {
            ("sensitive", [value]) => Ok(self.secret(value.clone())),
            ("nonsensitive", [value]) => Ok(value.clone()),
            ("tonumber" | "tobool", [value]) if value.is_unknown() => {
                Ok(Traced::unknown(value.all_origins()))
            }
            ("tostring" | "tonumber" | "tobool", [value]) => {
                let converted = to_primitive(value.clone(), &name[2..]);
                let has_failed =
                    value.as_collection().is_some() || name != "tostring" && converted.is_string();
                if has_failed { Err(Stop::Error(value.all_origins())) } else { Ok(converted) }
            }
            ("file", [path]) => self.file(path, Format::Text, self.unbound()).ok_or(Stop::Unknown),
            ("templatefile", [path, variables]) => {
                variables.as_collection().ok_or(Stop::Unknown)?;
                let scope = iterate(variables).fold(self.unbound(), |scope, entry| {
                    scope.bind(entry.name(), entry.value.clone())
                });
                self.file(path, Format::Template, scope).ok_or(Stop::Unknown)
            }
            ("alltrue" | "anytrue", [list]) => {
                let start = Traced::new(Data::Bool(name == "alltrue"), list.shape().as_choice());
                Ok(elements(list)?
                    .iter()
                    .fold(start, |all, next| logical(name == "anytrue", &all, next)))
            }
            ("min" | "max", _) => extreme(args, name == "max"),
            ("sum", [list]) => {
                let sum = elements(list)?.iter().map(number).sum::<Result<_, _>>()?;
                Ok(Traced::new(Data::number(sum), list.all_origins()))
            }
            ("abs", [n]) => Ok(chosen(Data::number(number(n)?.abs()), args)),
            ("ceil", [n]) => Ok(chosen(Data::number(number(n)?.ceil()), args)),
            ("floor", [n]) => Ok(chosen(Data::number(number(n)?.floor()), args)),
            _ => collections::call(name, args, shape)
                .or_else(|| strings::call(name, args))
                .or_else(|| encoding::call(name, args))
                .or_else(|| network::call(name, args))
                .unwrap_or(Err(Stop::Unknown)),
        }
    }

    fn first_without_error(&self, attempts: &[Expr]) -> Evaluated {
        let mut errors = None::<Origins>;
        for attempt in attempts {
            match (self.evaluate(attempt), errors) {
                // What is unknown may still fail during the apply.
                (Ok(value), None)
                    if value.is_string() && value.is_unknown() && may_fail(&value.pattern()) =>
                {
                    return Ok(value.with(&Origin::Inexact.into()));
                }
                (Ok(value), None) => return Ok(value),
                (Ok(value), Some(why)) => return Ok(fall_back(value, &why)),
                (Err(why), earlier) => errors = Some(earlier.unwrap_or_default().and(&why)),
            }
        }
        Err(Stop::Error(errors.unwrap_or_default()))
    }

    /// The content of the file at `path`, evaluated in `scope`.
    fn file(&self, path: &Traced, format: Format, scope: Self) -> Option<Traced> {
        let content = self.evaluator.program.file(&path.text()?, format, &self.module.folder)?;
        // A template that reads itself would never end.
        self.bound(READING).is_none().then_some(())?;
        let value = scope.bind(READING, Traced::default()).value(&content);
        Some(value.with(&path.all_origins().as_context()))
    }
}

/// Is bound while a file is evaluated. No expression can name it.
const READING: &str = "<file>";

/// Whether an unknown part of a string is more than a plain attribute.
fn may_fail(pattern: &str) -> bool {
    pattern.contains(ANY_TEXT) || pattern.contains("]}")
}

fn can(attempt: Result<Traced, Origins>) -> Traced {
    match attempt {
        Ok(value) if value.is_unknown() => Traced::unknown(value.all_origins().as_choice()),
        Ok(value) => Traced::new(Data::Bool(true), value.origins.as_choice()),
        Err(why) => Traced::new(Data::Bool(false), why.as_choice()),
    }
}

/// `max` or `min`. The other arguments could have won, but did not.
fn extreme(args: &[Traced], is_max: bool) -> Evaluated {
    let numbers = args.iter().map(number).collect::<Result<Vec<_>, _>>()?;
    let best = numbers.iter().copied().reduce(if is_max { f64::max } else { f64::min });
    let best = best.ok_or(Stop::Unknown)?;
    let origins = |(arg, number): (&Traced, f64)| match number == best {
        true => arg.all_origins().as_choice(),
        false => arg.all_origins().as_context(),
    };
    Ok(Traced::new(Data::number(best), args.iter().zip(numbers).map(origins).collect()))
}

fn origins_of(args: &[Traced]) -> Origins {
    args.iter().map(Traced::all_origins).collect()
}

/// A result that changes whenever one of `args` does.
fn made(data: Data, args: &[Traced]) -> Traced {
    Traced::new(data, origins_of(args))
}

/// A result that may stay the same when `args` change.
fn chosen(data: Data, args: &[Traced]) -> Traced {
    Traced::new(data, origins_of(args).as_choice())
}

/// Why `value` is not of the type that a function needs.
fn unfit(value: &Traced) -> Stop {
    let may_fit = value.is_unknown() || matches!(value.data, Data::Number(_));
    if may_fit { Stop::Unknown } else { Stop::Error(value.all_origins()) }
}

fn text(value: &Traced) -> Result<Rc<str>, Stop> {
    value.text().ok_or_else(|| unfit(value))
}

fn number(value: &Traced) -> Result<f64, Stop> {
    value.number().ok_or_else(|| unfit(value))
}

fn kind(value: &Traced) -> Result<Kind, Stop> {
    value.as_collection().map(|all| all.kind).ok_or_else(|| unfit(value))
}

fn elements(list: &Traced) -> Result<Vec<Traced>, Stop> {
    kind(list).map(|_| list.entries().map(|entry| entry.value).collect())
}
