//! The row of a rename, and the view of access.

use super::user::{User, WIDE};
use crate::review::Verdict;
use crate::testing::{DEMO, plan_json, written_change};

fn renamed() -> String {
    plan_json(&[
        written_change("x_bucket.new", "null => {name: logs, size: 2}"),
        written_change("x_bucket.old", "{name: logs, size: 1} => null"),
    ])
}

#[test]
fn a_rename_becomes_one_row_once_it_is_found() {
    let user = User::before_the_analysis(&renamed(), WIDE);
    assert_eq!(user.explorer.tree.row_count(), 3);
    insta::assert_snapshot!(user.finish_analysis().screen());
}

#[test]
fn approving_a_rename_asks_first_and_covers_both_ends() {
    let approved = |user: &User| user.explorer.loaded().with_verdict(Verdict::Approved).len();
    let user = User::new(&renamed(), WIDE).press(" ");
    assert_eq!(approved(&user), 0);
    assert_eq!(approved(&user.press(" ")), 2);
}

#[test]
fn the_view_of_access_has_a_row_for_each_gain() {
    insta::assert_snapshot!(User::new(DEMO, WIDE).press("vvvvg").screen());
}
