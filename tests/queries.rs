//! Slips in a query, with which a gate would pass or an approval would catch too much.

mod common;

use common::{DEMO, Home, Ran, read_fixture, run};

fn deny(query: &str) -> Ran {
    run(&["check", DEMO, "--deny", query])
}

#[test]
fn a_list_goes_on_after_a_comma_and_a_space() {
    for (spaced, plain) in [
        ("action:delete, replace", "action:delete,replace"),
        ("risk:high,  medium module:network", "risk:high,medium module:network"),
        ("only:tags, tags_all", "only:tags,tags_all"),
        ("orders, sessions", "orders,sessions"),
        ("action:delete, module:network", "action:delete module:network"),
        ("action:delete, subnet", "action:delete subnet"),
        ("type:aws_subnet, !action:delete", "type:aws_subnet !action:delete"),
    ] {
        let found = |query| run(&["targets", DEMO, "--filter", query, "--format", "lines"]);
        assert_eq!(
            (found(spaced).code, found(spaced).stdout),
            (0, found(plain).stdout),
            "{spaced}"
        );
    }
}

#[test]
fn a_term_that_looks_like_a_mistake_gets_a_warning() {
    for (query, warning) in [
        ("destroy", "Did you mean action:destroy?"),
        ("risk=high", "Did you mean risk:high?"),
        ("action:replace or action:delete", "for OR a comma"),
        ("stack:prod/*", "this plan has no name"),
        ("is:failed", "no log of an apply"),
    ] {
        assert!(deny(query).stderr.contains(warning), "{query}: {}", deny(query).stderr);
    }
    for query in ["action:forget", "no_such_name", "type:no_such_*", "orders"] {
        assert_eq!(deny(query).stderr, "", "{query}");
    }
}

#[test]
fn an_approval_counts_the_destroys_that_it_covers() {
    let said = Home::new().run(&["mark", "approve", DEMO, "--filter", "!destroy"]).stderr;
    assert!(
        said.contains("action:destroy?") && said.contains("26 changes, 10 of them with a destroy"),
        "{said}"
    );
}

#[test]
fn an_unnamed_stack_goes_by_its_number() {
    let home = Home::new();
    home.write(
        "two.json",
        read_fixture("deposed.terraform-1.15.5/plan.json")
            + &std::fs::read_to_string(DEMO).unwrap(),
    );
    let check = |query| home.run(&["check", "two.json", "--deny", query]);
    assert!(check("stack:2").stdout.ends_with("26 violations\n"));
    assert!(check("stack:3").stderr.contains("none of these: 1, 2"));
}
