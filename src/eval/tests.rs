//! Expressions give the values that the engines give, and remember where those came from.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use super::syntax::{Expr, Format};
use super::*;
use crate::plan::{ModulePath, ModuleSource, Source};

/// Each expression, with its value as JSON.
#[rustfmt::skip]
const VALUES: &[(&str, &str)] = &[
    (r#"1 + 2 * 3 - 8 / 4 % 3"#, "5"),
    (r#"!(1 < 2) || 2 >= 2 && "a" != "b""#, "true"),
    (r#""${1 == 1 ? "a" : "b"}-${2.5}-${true}-$${x}""#, r#""a-2.5-true-${x}""#),
    (r#""%{ for k, v in { b = 1, a = 2 } ~} ${k}=${v},%{ endfor }%{ if false }x%{ else }y%{ endif }""#, r#""a=2,b=1,y""#),
    (r#"[for i, v in ["a", "", "c"] : "${i}${v}" if v != ""]"#, r#"["0a","2c"]"#),
    (r#"{ for v in ["ab", "ac", "b"] : substr(v, 0, 1) => v... }"#, r#"{"a":["ab","ac"],"b":["b"]}"#),
    (r#"[{ a = [1] }, { a = [2] }][*].a[0]"#, "[1,2]"),
    (r#"[{ a = [1] }, { a = [2] }].*.a[0]"#, "[1]"),
    (r#"merge({ a = 1, b = 1 }, null, { b = 2 })"#, r#"{"a":1,"b":2}"#),
    (r#"merge([{ a = 1 }, { b = 2 }]...)"#, r#"{"a":1,"b":2}"#),
    (r#"flatten([[1, [2]], [], 3])"#, "[1,2,3]"),
    (r#"tolist(toset(["b", "a", "b"]))"#, r#"["a","b"]"#),
    (r#"tolist(toset([10, 9]))"#, "[9,10]"),
    (r#"[try({ a = 1 }.b, [][0], 3), can(tonumber("x")), lookup({ a = 1 }, "b", 2)]"#, "[3,false,2]"),
    (r#"[element(["a", "b"], 3), one([]), coalesce(null, "", "c"), coalescelist([], [1])]"#, r#"["b",null,"c",[1]]"#),
    (r#"[compact(["a", "", null]), distinct([2, 1, 2]), sort(["b", "a"]), reverse([1, 2])]"#, r#"[["a"],[2,1],["a","b"],[2,1]]"#),
    (r#"[range(3), range(4, 1), range(0, 5, 2), slice([1, 2, 3], 1, 2)]"#, "[[0,1,2],[4,3,2],[0,2,4],[2]]"),
    (r#"[keys({ b = 1, a = 2 }), values({ b = 1, a = 2 }), zipmap(["a"], [1])]"#, r#"[["a","b"],[2,1],{"a":1}]"#),
    (r#"[setproduct(["a"], [1, 2]), setsubtract(["a", "b"], ["a"]), setunion(["b"], ["a"])]"#, r#"[[["a",1],["a",2]],["b"],["a","b"]]"#),
    (r#"[contains([1], 1), index(["a", "b"], "b"), length("abc"), alltrue([]), anytrue([false, true])]"#, "[true,1,3,true,true]"),
    (r#"[max(1, 3), min([4, 2]...), sum([1, 2]), ceil(1.2), floor(-1.2), abs(-2)]"#, "[3,2,3,2,-2,2]"),
    (r#"format("%s-%02d-%v%% %[1]s", "a", 7, true)"#, r#""a-07-true% a""#),
    (r#"join(",", formatlist("%s.%s", ["a", "b"], "x"))"#, r#""a.x,b.x""#),
    (r#"[split(",", "a,b"), upper("a${"b"}"), trimspace(" ${"a"} "), trimprefix("ab", "a"), chomp("a\n")]"#, r#"[["a","b"],"AB","a","b","a"]"#),
    (r#"[replace("a.b", ".", "-"), replace("a12", "/[0-9]+/", "n"), substr("abcd", -3, 2)]"#, r#"["a-b","an","bc"]"#),
    (r#"[regexall("^[a-z]{2}-", "us-east"), regex("(a)(b)", "ab")]"#, r#"[["us-"],["a","b"]]"#),
    (r#"jsonencode({ b = [1, null], a = "<\"é\n" })"#, r#""{\"a\":\"\\u003c\\\"é\\n\",\"b\":[1,null]}""#),
    (r#"[jsondecode("{\"a\": [1]}").a, base64encode("hi")]"#, r#"[[1],"aGk="]"#),
    (r#"[true ? 80 : "auto", can(tostring([1])), try(toset(["a"])[0], "no")]"#, r#"["80",false,"no"]"#),
    (r#"[cidrsubnet("10.1.2.0/16", 4, 2), cidrhost("10.0.0.0/24", -2)]"#, r#"["10.1.32.0/20","10.0.0.254"]"#),
];

/// A plan without objects, in a folder without files.
struct Nothing;

impl Objects for Nothing {
    fn value(&self, address: &str, _: Side, _: &Expr, _: &dyn Fn() -> Origins) -> Traced {
        Data::Unknown(Some(address.into())).into()
    }

    fn keys(&self, _: &str, _: Side) -> Vec<Value> {
        Vec::new()
    }

    fn workspace(&self) -> Option<&str> {
        None
    }
}

impl FileReader for Nothing {
    fn read(&self, _: &Path, _: Format, _: &dyn Fn(String) -> Option<Expr>) -> Option<Expr> {
        None
    }
}

/// Calls `inspect` with the value of `local.x` in the root module `text`.
fn with_x<T>(text: &str, inspect: impl FnOnce(Traced) -> T) -> T {
    let files = [("main.tf".to_owned(), text.to_owned())].into();
    let source =
        Source::from([(ModulePath::default(), ModuleSource { files, ..Default::default() })]);
    let program = Program::new(&source, &Nothing);
    let evaluator = Evaluator::new(&program, &Nothing, Side::After);
    inspect(Scope::root(&evaluator).unwrap().declared("local.x"))
}

fn value_of(expression: &str) -> Value {
    with_x(&format!("locals {{\nx = {expression}\n}}\nresource \"a\" \"b\" {{}}"), |x| x.to_value())
}

/// The source of the literals that have `role` in `local.x`.
fn literals(text: &str, role: Role) -> Vec<String> {
    with_x(text, |x| {
        let written = |reached: Reached| match reached.origin {
            Origin::Node(node) if reached.role == role && node.args.is_empty() => {
                Some(text[node.bytes.clone()].to_owned())
            }
            _ => None,
        };
        x.all_origins().iter().filter_map(written).collect()
    })
}

#[test]
fn expressions_have_their_values() {
    for (expression, json) in VALUES {
        assert_eq!(value_of(expression), Value::from_json(json).unwrap(), "{expression}");
    }
}

#[test]
#[ignore = "needs terraform"]
fn terraform_gives_the_same_values() {
    let folder = tempfile::tempdir().unwrap();
    let mut console = Command::new("terraform");
    console.arg("console").current_dir(&folder).env("CHECKPOINT_DISABLE", "1");
    let mut console = console.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let all = Vec::from_iter(VALUES.iter().map(|(expression, _)| *expression)).join(", ");
    writeln!(console.stdin.take().unwrap(), "base64encode(jsonencode([{all}]))").unwrap();
    let printed = String::from_utf8(console.wait_with_output().unwrap().stdout).unwrap();
    let json =
        crate::diff::decode_as(crate::diff::Encoding::Base64, printed.trim().trim_matches('"'));
    let Some(Value::String(json)) = json else { panic!("{printed}") };
    let expected = VALUES.iter().map(|(_, json)| Value::from_json(json).unwrap());
    assert_eq!(Value::from_json(&json).unwrap(), Value::List(expected.collect()));
}

#[test]
fn an_unknown_part_is_a_hole_and_is_never_guessed() {
    for (expression, pattern) in [
        (r#""https://${a.b.dns}/${a.b.ports[0]}""#, "https://${a.b.dns}/${a.b.ports[0]}"),
        (r#"format("%s:%05.1f", a.b.id, 2)"#, "${a.b.id}:${…}"),
        (r#""x${upper(a.b.id)}${sha1("a")}""#, "x${…}${…}"),
        (r#""x${a.b.id == "" ? "a" : "b"}${coalesce(a.b.id, "c")}""#, "x${…}${…}"),
        (r#""x${1 / 3}${9007199254740993}""#, "x${…}${…}"),
    ] {
        assert_eq!(value_of(expression), Value::String(pattern.to_owned()), "{expression}");
    }
}

#[test]
fn what_the_engines_may_work_out_otherwise_is_not_shown() {
    let may_be_shown = |expression: &str| {
        let text = format!("locals {{ x = {expression} }}\nresource \"a\" \"b\" {{}}");
        with_x(&text, |x| x.all_origins().may_be_shown() && !x.pattern().starts_with(ANY_TEXT))
    };
    assert!(may_be_shown(r#"try("a-${a.b.id}", "")"#));
    for expression in [
        r#"try("a-${tonumber(a.b.id)}", "")"#,
        r#"jsonencode(tolist([1, "a"]))"#,
        r#"jsonencode(true ? [1] : ["a"])"#,
        r#"join("-", toset(["b", a.b.id]))"#,
        r#"format("%v", 1000000)"#,
        r#"upper("ß")"#,
        "floor(4.35 * 100)",
    ] {
        assert!(!may_be_shown(expression), "{expression}");
    }
}

#[test]
fn a_heredoc_is_unindented() {
    assert_eq!(
        value_of("<<-EOT\n    a ${1}\n      b\n  EOT"),
        Value::String("a 1\n  b\n".to_owned())
    );
}

#[test]
fn a_variable_takes_its_type_and_its_optional_attributes() {
    let text = r#"
        variable "v" {
          type    = map(object({ n = string, on = optional(bool, true), s = optional(set(string)) }))
          default = { k = { n = 1, s = ["b", "a"], extra = 2 } }
        }
        locals { x = var.v }"#;
    let expected = Value::from_json(r#"{"k": {"n": "1", "on": true, "s": ["a", "b"]}}"#).unwrap();
    assert_eq!(with_x(text, |x| x.to_value()), expected);
}

#[test]
fn a_value_is_made_of_some_literals_and_chosen_by_others() {
    let text = r#"locals {
        m = { a = "unused", b = "taken" }
        x = true ? "${local.m["b"]}-suffix" : "other"
    }"#;
    assert_eq!(literals(text, Role::Content), [r#""taken""#, "-suffix"]);
    assert_eq!(literals(text, Role::Choice), ["true", r#""b""#]);
}

#[test]
fn cycles_and_errors_give_unknown_values() {
    for expression in
        ["local.x", "[1][2]", "1 / 0", "element([], 0)", "nope(1)", "null.a", r#"cidrhost("x", 1)"#]
    {
        assert_eq!(value_of(expression), Value::Unknown, "{expression}");
    }
}
