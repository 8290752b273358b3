//! Several stacks in the tree, the pane and the confirmation.

use std::fs;

use ratatui::layout::Size;

use super::user::{User, WIDE};
use crate::load::Input;
use crate::review::Verdict;
use crate::testing::{plan_json, written_change};

fn environments(size: Size) -> User {
    let folder = tempfile::tempdir().unwrap();
    let (upgrade, destroy) = ("{size: 1} => {size: 2}", "{name: db} => null");
    for (name, change) in [
        ("dev/app", Some(upgrade)),
        ("dev/db", None),
        ("prod/app", Some("{size: 1} => {size: 9}")),
        ("prod/db", Some(destroy)),
        ("qa/app", None),
        ("staging/app", Some(upgrade)),
        ("staging/db", Some(destroy)),
    ] {
        let path = folder.path().join("plans").join(name);
        fs::create_dir_all(&path).unwrap();
        let changes = Vec::from_iter(change.map(|change| written_change("x_thing.this", change)));
        fs::write(path.join("plan.json"), plan_json(&changes)).unwrap();
    }
    User::open(Input::File(folder.path().join("plans")), folder, size)
        .wait_for_marks()
        .finish_analysis()
}

#[test]
fn stacks_nest_by_folder_and_the_pane_compares_them() {
    let user = environments(WIDE).press("j").wait_for("In other stacks");
    insta::assert_snapshot!(user.screen());
}

#[test]
fn a_folder_is_approved_after_its_destroys_are_named() {
    let user = environments(WIDE).press("Hj ");
    assert!(user.screen().contains("- [prod/db] x_thing.this"), "{}", user.screen());
    assert_eq!(user.press(" ").count(Verdict::Approved), 2);
}

#[test]
fn destroys_that_do_not_fit_are_counted_by_stack() {
    let screen = environments(Size::new(80, 6)).press("a").screen();
    assert!(screen.contains("2 others: 1 in prod/db, 1 in staging/db"), "{screen}");
}
