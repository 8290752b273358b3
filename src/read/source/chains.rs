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

/// Matches one token outside a string: a comment, the start of a heredoc, a word or an operator.
static CODE_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"#.*|//.*|(?s:/\*.*?\*/)|<<-?[\w-]+|\w[\w-]*|[=!<>]=|=>|&&|\|\||::|\S").unwrap()
});

/// Matches what matters inside a string: an escape, the start of an interpolation or a directive,
/// or the closing quote.
static STRING_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\\.|\$\$\{|%%\{|[$%]\{|""#).unwrap());

/// The ranges of the operators of one expression, without those inside its brackets.
type Chain = Vec<Range<usize>>;

/// The state at one depth of brackets and quotes.
#[derive(Default)]
struct Level {
    is_string: bool,
    chain: Chain,
    /// How many `?` still lack their `:`.
    open_conditionals: usize,
}

/// Turns `a && b && c && d` into `a + [b, c] + d`. The operators stay as comments, so that a
/// change of one still changes the text.
pub fn flattened(text: &str) -> String {
    let mut replacements = Vec::new();
    for chain in chains(text).into_iter().filter(|chain| chain.len() >= MIN_OPERATORS) {
        // The first operator opens the tuple, the last one closes it, and the others become commas.
        let separators = ["+["].into_iter().chain(vec![","; chain.len() - 2]).chain(["]+"]);
        replacements.extend(chain.into_iter().zip(separators));
    }
    replacements.sort_by_key(|(operator, _)| operator.start);
    let (mut flat, mut copied) = (String::new(), 0);
    for (Range { start, end }, separator) in replacements {
        flat.extend([&text[copied..start], separator, " /* ", &text[start..end], " */ "]);
        copied = end;
    }
    flat + &text[copied..]
}

/// The chain of each expression in `text`, at any depth.
fn chains(text: &str) -> Vec<Chain> {
    let mut chains = Vec::new();
    let mut levels = vec![Level::default()];
    let (mut at, mut after_operand) = (0, false);
    while let Some(level) = levels.last_mut()
        && let Some(found) =
            if level.is_string { &STRING_TOKEN } else { &CODE_TOKEN }.find_at(text, at)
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
                level.open_conditionals += 1;
                level.chain.push(found.range());
            }
            ":" if level.open_conditionals > 0 => {
                level.open_conditionals -= 1;
                level.chain.push(found.range());
            }
            // These end an expression.
            "," | "=" | "=>" | ":" | "if" => chains.push(std::mem::take(&mut level.chain)),
            // Without an operand before it, this is the sign of `-1` or the splat of `[*]`.
            _ if after_operand && OPERATORS.contains(&token) => level.chain.push(found.range()),
            _ if token.starts_with("<<") => at += heredoc_length(&text[at..], token),
            _ => {}
        }
        after_operand = token.ends_with(|c: char| c.is_alphanumeric() || "_\")]}".contains(c));
    }
    chains.extend(levels.into_iter().map(|level| level.chain));
    chains
}

/// How much of `text` belongs to the heredoc that `opener`, such as `<<-EOT`, has just begun.
fn heredoc_length(text: &str, opener: &str) -> usize {
    let delimiter = opener.trim_start_matches(['<', '-']);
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
                let argument =
                    format!("{:?}", blocks("main.tf", &text).expect(place)[0].arguments["b"]);
                assert!(argument.contains("last"), "{place}");
            }
        }
    }
}
