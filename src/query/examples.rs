//! The query language in brief, for the help and the manual page.

pub const SYNTAX: &str = "A space is AND, a comma is OR, ! is NOT, * is a wildcard.";

/// A query for the help, and what it finds.
pub struct QueryExample {
    pub query: &'static str,
    pub finds: &'static str,
}

const fn example(query: &'static str, finds: &'static str) -> QueryExample {
    QueryExample { query, finds }
}

/// An example of each kind of term.
pub const EXAMPLES: &[QueryExample] = &[
    example("dynmo ord", "in addresses; fuzzy if none has the word"),
    example("action:destroy", "a delete or a replace; also create, update, move, …"),
    example("type:aws_iam_*", "the resource type"),
    example("module:network", "a module, with its instances and children"),
    example("stack:prod/*", "the stack's name"),
    example("addr:module.a.*", "the whole address"),
    example("attr:tags.Owner", "that attribute, or something below it, changes"),
    example("only:tags,tags_all", "an update in which nothing else changes"),
    example("value:10.0.", "a visible value contains it"),
    example("cause:var.image", "in the title or the file of a cause"),
    example("is:mine", "with --base: an edit of this branch causes it"),
    example("risk:high", "also medium, low"),
    example("is:new", "with --since; also different, same"),
    example("@name", "a filter from the config file"),
    example("is:unreviewed", "also approved, rejected, stale, sensitive, drifted, renamed"),
    example("by:alice", "who approved or rejected it"),
    example("is:unfinished", "in the log of an apply; also applied, failed"),
];
