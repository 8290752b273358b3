//! Reviewing by cause, and following one.

use super::user::{User, WIDE};
use crate::analysis::{GroupHeading, RowKind};
use crate::load::Input;
use crate::review::Verdict;

fn demo(keys: &str) -> User {
    User::open(Input::Demo, tempfile::tempdir().unwrap(), WIDE)
        .wait_for_marks()
        .finish_analysis()
        .press(keys)
}

fn title_of_row(user: &User, kind: RowKind) -> Option<String> {
    let RowKind::Group(GroupHeading::Cause(cause)) = kind else { return None };
    Some(user.explorer.loaded().analysis.cause(cause).title.to_string())
}

/// Presses `keys` on the row of the cause whose title has `text`.
fn on_cause(mut user: User, text: &str, keys: &str) -> User {
    let row = user
        .explorer
        .tree
        .find(|kind| title_of_row(&user, kind).is_some_and(|title| title.contains(text)));
    user.explorer.tree.reveal(row.unwrap());
    user.press(keys)
}

fn approved(user: &User) -> Vec<&str> {
    let loaded = user.explorer.loaded();
    loaded
        .with_verdict(Verdict::Approved)
        .into_iter()
        .map(|id| loaded.plan()[id].address.as_str())
        .collect()
}

/// The cause view of one instance, with the first of its three causes approved.
fn after_tags() -> User {
    on_cause(demo("v/api aws_instance\n"), "local.tags", " ")
}

const API: &str = r#"module.service["api"].aws_instance.this"#;

#[test]
fn the_view_has_a_row_for_each_edit() {
    insta::assert_snapshot!(demo("vgjj").screen());
}

#[test]
fn a_change_with_several_causes_is_approved_once_all_of_them_are() {
    let user = on_cause(after_tags(), "instance_type", " ");
    assert!(user.screen().contains("1 has other causes to approve"), "{}", user.screen());
    assert_eq!(approved(&user), [""; 0]);
    let user = on_cause(user, "user_data", " ");
    assert_eq!(approved(&user), [API]);
    let user = user.press("u");
    assert_eq!(approved(&user), [""; 0]);
    // The first cause is still approved, until its own key clears it.
    assert_eq!(approved(&on_cause(user, "user_data", " ")), [API]);
}

#[test]
fn a_cause_that_is_cleared_undone_or_left_behind_approves_nothing_later() {
    let first = || on_cause(after_tags(), "instance_type", " ");
    let restarted =
        on_cause(first().restart_demo().press("v/api aws_instance\n"), "local.tags", " ");
    for user in [on_cause(first(), "instance_type", " "), first().press("u"), restarted] {
        assert_eq!(approved(&on_cause(user, "user_data", " ")), [""; 0]);
    }
}

#[test]
fn rejecting_a_cause_rejects_all_its_changes_and_no_other_cause_overrides_that() {
    let user = on_cause(demo("v"), "instance_type", "x");
    assert_eq!(user.count(Verdict::Rejected), 2);
    let user = on_cause(user, "user_data", " ");
    assert_eq!((user.count(Verdict::Rejected), user.count(Verdict::Approved)), (2, 0));
}

#[test]
fn a_cause_is_followed_past_the_filter_and_on_to_the_source() {
    let user = demo("/checkout aws_instance\n");
    assert!(user.screen().contains("cause: "));
    let user = user.press("b");
    assert_eq!(user.address(), r#"module.network.aws_subnet.this["private-b"]"#);
    // What is only followed is not approved with all that is shown.
    assert_eq!(user.explorer.filter.selection.ids.len(), 1);
    let user = user.press("b");
    let title = title_of_row(&user, user.explorer.tree.current_kind().unwrap());
    assert_eq!(title.unwrap(), r#"module.network: subnets.private-b.cidr → "10.20.12.0/23""#);
}
