//! Rewrites long chains of operators so that hcl-edit can parse them.
//!
//! hcl-edit refuses more than 64 nested conditionals or 128 operators, which Terraform accepts.
//! Written as a tuple, such a chain is shallow and has the same references.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A chain with fewer operators stays as it is.
const MIN_OPERATORS: usize = 16;

const OPERATORS: &[&str] = &["+", "-", "*", "/", "%", "==", "!=", "<", ">", "<=", ">=", "&&", "||"];

static IN_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"#.*|//.*|(?s:/\*.*?\*/)|<<-?[\w-]+|\w[\w-]*|[=!<>]=|=>|&&|\|\||::|\S").unwrap()
});

static IN_STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\\.|\$\$\{|%%\{|[$%]\{|""#).unwrap());

/// The ranges of the operators of one expression, without those inside its brackets.
type Chain = Vec<Range<usize>>;

/// The state at one depth of brackets and quotes.
#[derive(Default)]
struct Level {
    is_string: bool,
    chain: Chain,
    /// How many `?` still lack their `:`.
    conditions: usize,
}

/// Turns `a && b && c && d` into `a + [b, c] + d`. The operators stay as comments, so that an edit
/// of one still changes the text.
pub fn flattened(text: &str) -> String {
    let mut edits = Vec::new();
    for chain in chains(text).into_iter().filter(|chain| chain.len() >= MIN_OPERATORS) {
        let separators = ["+["].into_iter().chain(vec![","; chain.len() - 2]).chain(["]+"]);
        edits.extend(chain.into_iter().zip(separators));
    }
    edits.sort_by_key(|(operator, _)| operator.start);
    let (mut flat, mut copied) = (String::new(), 0);
    for (Range { start, end }, separator) in edits {
        flat.extend([&text[copied..start], separator, " /* ", &text[start..end], " */ "]);
        copied = end;
    }
    flat + &text[copied..]
}

fn chains(text: &str) -> Vec<Chain> {
    let mut chains = Vec::new();
    let mut levels = vec![Level::default()];
    let (mut at, mut after_operand) = (0, false);
    while let Some(level) = levels.last_mut()
        && let Some(found) = if level.is_string { &IN_STRING } else { &IN_CODE }.find_at(text, at)
    {
        let token = found.as_str();
        at = found.end();
        match token {
            _ if ["#", "//", "/*"].iter().any(|start| token.starts_with(start)) => continue,
            "\"" if level.is_string => drop(levels.pop()),
            "\"" => levels.push(Level { is_string: true, ..Level::default() }),
            "(" | "[" | "{" | "${" | "%{" => levels.push(Level::default()),
            ")" | "]" | "}" => chains.extend(levels.pop().map(|level| level.chain)),
            "?" => {
                level.conditions += 1;
                level.chain.push(found.range());
            }
            ":" if level.conditions > 0 => {
                level.conditions -= 1;
                level.chain.push(found.range());
            }
            "," | "=" | "=>" | ":" | "if" => chains.push(std::mem::take(&mut level.chain)),
            _ if after_operand && OPERATORS.contains(&token) => level.chain.push(found.range()),
            _ if token.starts_with("<<") => at += heredoc_length(&text[at..], token),
            _ => {}
        }
        after_operand = token.ends_with(|c: char| c.is_alphanumeric() || "_\")]}".contains(c));
    }
    chains.extend(levels.into_iter().map(|level| level.chain));
    chains
}

/// How much of `text` belongs to the heredoc that `marker`, such as `<<-EOT`, has just begun.
fn heredoc_length(text: &str, marker: &str) -> usize {
    let delimiter = marker.trim_start_matches(['<', '-']);
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        length += line.len();
        if line.trim() == delimiter {
            break;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use crate::read::source::syntax::blocks;

    #[test]
    fn a_long_chain_is_parsed_wherever_it_stands() {
        let conditionals = "var.zone == -1 ? \"a:${var.x}\" : ".repeat(300) + "a_b.last.id";
        let operators = "var.all[*].n /* + */ && ".repeat(300) + "a_b.last.id";
        let places = [
            "CHAIN",
            "(\n CHAIN # why?\n)",
            "\"$${ ${CHAIN}\"",
            "{ a : 1 + 1, b = CHAIN\n c = 2 * 2 }",
            "[for x in var.a + 1 : x + 1 if CHAIN]",
        ];
        for chain in [conditionals, operators] {
            for place in places {
                let value = place.replace("CHAIN", &chain);
                let text = format!("locals {{\n a = <<-EOT\n \"(?\n EOT\n b = {value}\n}}\n");
                let mentioned =
                    format!("{:?}", blocks("main.tf", &text).expect(place)[0].arguments["b"]);
                assert!(mentioned.contains("last"), "{place}");
            }
        }
    }
}
