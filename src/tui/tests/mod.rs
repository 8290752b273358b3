//! Whole screens and marks after real keys.

mod causes;
mod navigation;
mod refactor;
mod reload;
mod stacks;
mod user;

use proptest::prelude::*;
use ratatui::layout::{Position, Size};

use self::user::{SMALL, User, WIDE};
use super::explorer::{Effect, Mode};
use super::input::{Event, Key};
use crate::review::Verdict;
use crate::testing::{self, DEMO};

fn demo(keys: &str) -> User {
    User::new(DEMO, WIDE).press(keys)
}

#[test]
fn a_decision_waits_for_the_stored_marks_but_the_cursor_does_not() {
    let user = User::before_the_marks(DEMO, WIDE).finish_analysis();
    let first = user.explorer.tree.current();
    let user = user.press("jj");
    assert_ne!(user.explorer.tree.current(), first);
    let user = user.press("x");
    assert_eq!(user.count(Verdict::Rejected), 0);
    assert!(user.wait_for_marks().count(Verdict::Rejected) > 0);
}

#[test]
fn a_key_pressed_before_the_stored_marks_show_does_not_undo_one() {
    let user = demo("jjx");
    let count = user.count(Verdict::Rejected);
    let user = user.restart().finish_analysis().press("jjx").wait_for_marks();
    assert!(user.screen().contains("were ignored"));
    assert_eq!(user.count(Verdict::Rejected), count);
}

#[test]
fn a_huge_paste_is_refused_with_a_word() {
    let mut user = User::new(DEMO, WIDE).press("/vpc");
    user.explorer.handle(Event::Paste("x".repeat(1 << 20)));
    assert!(user.screen().contains("Not pasted"));
    assert_eq!(user.explorer.filter.input.value(), "vpc");
}

#[test]
fn screens() {
    for (name, size, keys) in [
        ("first_wide", WIDE, "g"),
        ("first_small", SMALL, "g"),
        ("small_replacement", SMALL, "j"),
        ("confirmation", SMALL, "a"),
        ("destroy", WIDE, "/scratch type:aws_s3_bucket\n"),
        ("marked_branch", WIDE, " xjj "),
        ("search", SMALL, "/secgrp\n"),
        ("mistyped_query", SMALL, "/acton:"),
        ("hidden_kinds", SMALL, "12"),
        ("unchanged_zoomed", SMALL, "j\tz."),
        ("export", SMALL, "/type:aws_subnet\naae"),
        ("help", WIDE, "?"),
        ("same_edit", WIDE, "vvHgjjjjj"),
        ("side_by_side", WIDE, "/api aws_instance\n\tzd"),
    ] {
        insta::assert_snapshot!(name, User::new(DEMO, size).press(keys).screen());
    }
}

#[test]
fn errors_open_first() {
    let input = include_str!("../../../tests/fixtures/errored.terraform-1.15.5/plan.txt");
    insta::assert_snapshot!(User::new(input, SMALL).screen());
}

#[test]
fn a_failed_apply_opens_on_what_was_lost() {
    let input =
        include_str!("../../../tests/fixtures/failed-apply.terraform-1.15.5/apply.ansi.txt");
    insta::assert_snapshot!(User::new(input, SMALL).screen());
    assert!(
        User::new(input, SMALL)
            .press("r")
            .screen()
            .contains("# terraform_data.database must be replaced")
    );
}

#[test]
fn keys_move_the_cursor() {
    for (keys, address) in [
        ("j", "aws_dynamodb_table.sessions"),
        ("Hjjll", r#"module.bucket["assets"]"#),
        ("Hjjllh", "module.bucket"),
        ("H  ]", r#"module.bucket["assets"].aws_s3_bucket_public_access_block.this"#),
        ("[", r#"module.service["checkout"].aws_security_group.this"#),
        ("/vpc\n\x1b", "module.network.aws_vpc.this"),
        ("/subnet\nnN", r#"module.network.aws_subnet.this["legacy-c"]"#),
        ("jvvvvv", "aws_dynamodb_table.sessions"),
        ("/checkout type:aws_instance\n\x1bb", r#"module.network.aws_subnet.this["private-b"]"#),
        (" Gu", "aws_dynamodb_table.orders"),
    ] {
        assert_eq!(demo(keys).address(), address, "{keys:?}");
    }
}

#[test]
fn marks_follow_the_keys() {
    for (why, keys, approved, rejected) in [
        ("one change needs no second key", "j ", 1, 0),
        ("the same key clears", " k ", 0, 0),
        ("a change's own row overrides its rejection", "xk ", 1, 0),
        ("a destroy among many waits for a second key", "a", 0, 0),
        ("which approves", "aa", 26, 0),
        ("unless another key comes between", "aja", 0, 0),
        ("a branch is guarded too", "Hjj ", 0, 0),
        ("a bulk key leaves a rejection", "xaa", 25, 1),
        ("without a destroy one key is enough", "34/!risk:high\na", 13, 0),
        ("a high risk waits too", "34a", 0, 0),
        ("one key approves a group", "/type:aws_iam_policy\nvg ", 2, 0),
        ("fuzzy hits wait for a second key", "/secgrp\na", 0, 0),
        ("a branch is marked only as far as the filter shows it", "/versioning\ngx", 0, 4),
        ("what a query hides is never approved", "/!action:create\naa", 22, 0),
        ("nor what a digit hides", "1aa", 22, 0),
        ("undo takes back one whole step", "xaau", 0, 1),
        ("space in the diff pane only scrolls", "\t ", 0, 0),
    ] {
        let user = demo(keys);
        assert_eq!(
            (user.count(Verdict::Approved), user.count(Verdict::Rejected)),
            (approved, rejected),
            "{why}"
        );
    }
}

#[test]
fn a_held_key_does_not_answer_its_own_question() {
    let held = |presses| {
        let mut user = demo("Hjj");
        for _ in 0..presses {
            user.explorer.handle(Event::Key(Key::Char(' ')));
        }
        user.explorer.handle(Event::Pause);
        user
    };
    assert_eq!([1, 3, 40].map(|presses| held(presses).count(Verdict::Approved)), [0; 3]);
    assert!(held(2).count(Verdict::Approved) > 0);
    assert!(held(40).press(" ").count(Verdict::Approved) > 0);
}

#[test]
fn a_note_after_a_rejection_is_about_that_change() {
    let loaded = demo("xcnot today\n").explorer.model.loaded;
    let [rejected] = loaded.with_verdict(Verdict::Rejected)[..] else { panic!() };
    assert_eq!(loaded.review.decision(rejected).unwrap().notes()[0].text, "not today");
}

#[test]
fn approval_waits_for_a_pending_query() {
    let user = User::before_the_analysis(DEMO, WIDE).press("/only:tags,tags_all\na");
    assert!(user.screen().contains("searching…"));
    assert_eq!(user.count(Verdict::Approved), 0);
    assert_eq!(user.finish_analysis().count(Verdict::Approved), 1);
}

#[test]
fn the_mouse_cannot_move_an_approval_that_waits() {
    let mut user = User::before_the_analysis(DEMO, WIDE).press("Hjjx");
    user.explorer.handle(Event::Wheel { at: Position::new(5, 5), rows: 1 });
    let rejected = |user: User| user.explorer.model.loaded.with_verdict(Verdict::Rejected);
    assert_eq!(rejected(user.finish_analysis()), rejected(demo("Hjjx")));
}

#[test]
fn a_note_on_a_branch_replaces_others_only_if_one_is_written() {
    let notes = |user: &User| {
        let loaded = &user.explorer.model.loaded;
        Vec::from_iter(loaded.all_ids().filter_map(|id| Some(loaded.note(id)?.to_string())))
    };
    let user = demo("/type:aws_vpc\ncwait\n\x1bHc\n");
    assert_eq!(user.address(), "module.network");
    assert_eq!(notes(&user), ["wait"]);
    let user = user.press("call\n");
    assert_eq!(notes(&user), ["all"; 5]);
    assert!(user.screen().contains("Replaced 1 note"));
}

#[test]
fn a_query_that_the_input_cannot_answer_is_not_applied() {
    let user = demo("/!is:new\n");
    assert!(user.screen().contains("need --since") && matches!(user.explorer.mode, Mode::Search));
}

#[test]
fn nothing_approved_exports_nothing() {
    assert_eq!(demo("e\n").effects, []);
}

#[test]
fn folds_outlast_a_search() {
    assert_eq!(
        demo("H/dynamodb\n\x1b").explorer.tree.row_count(),
        demo("H").explorer.tree.row_count()
    );
}

#[test]
fn any_size_draws() {
    for (width, height) in [(0, 0), (1, 1), (5, 2), (12, 6), (40, 10), (111, 3), (300, 90)] {
        for keys in ["", "/a", "?", "\tz", " e"] {
            let screen = User::new(DEMO, Size::new(width, height)).press(keys).screen();
            assert_eq!(screen.lines().count(), usize::from(height));
            assert!(height < 6 || screen.trim_end().ends_with("? help"), "{screen}");
        }
    }
}

#[test]
fn a_secret_is_revealed_only_under_the_cursor() {
    let input = include_str!("../../../tests/fixtures/sensitive.terraform-1.15.5/plan.json");
    let secrets = |keys: &str| {
        User::new(input, WIDE)
            .press("/map_element\n")
            .press(keys)
            .screen()
            .matches("CANARY")
            .count()
    };
    assert_eq!(["S", "SS", "SSS", "SSj", "SSjk", "SS\t"].map(secrets), [0, 2, 0, 0, 0, 0]);
}

#[test]
fn the_hit_of_a_value_search_is_brought_into_view() {
    let user = User::new(DEMO, SMALL).press("/checkout value:upstream=\n").finish_analysis();
    assert!(user.screen().contains("upstream=https://checkout"), "{}", user.screen());
}

#[test]
fn the_diff_folds_and_jumps_between_changes() {
    let line = |keys: &str| {
        demo("/api aws_iam_policy\n").press(keys).explorer.pane.current().unwrap().line.to_string()
    };
    assert_eq!(line("}").trim(), "+ \"dynamodb:Query\"");
    assert_eq!(line("}kk\n").trim(), "~ Action  [3 elements]");
}

#[test]
fn an_approval_flags_what_it_pulls_in_and_a_rejection_takes_another_key() {
    let user = User::new(DEMO, SMALL)
        .press("/private-b type:aws_subnet\nx\x1b/checkout type:aws_instance\n \x1bH");
    assert_eq!(user.count(Verdict::Approved), 1);
    assert!(user.screen().contains("↳"), "{}", user.screen());
    let user = user.press("e\n");
    assert_eq!(user.effects, []);
    insta::assert_snapshot!(user.screen());
    assert!(matches!(user.press("F\n").effects[..], [Effect::Leave(Some(_))]));
}

#[test]
fn the_export_offers_to_approve_or_to_avoid_what_is_pulled_in() {
    let export = || demo("/checkout type:aws_instance\n \x1bgj e");
    assert!(export().screen().contains("also plan 5 changes"));
    assert_eq!(export().press("A").count(Verdict::Approved), 2, "a destroy waits for a second key");
    let approved = export().press("AA");
    assert_eq!(approved.count(Verdict::Approved), 7);
    assert!(!approved.screen().contains("not approved"));
    assert_eq!(approved.press("qu").count(Verdict::Approved), 2);

    let trimmed = export().press("T");
    assert!(trimmed.screen().contains("1 approved change left out"), "{}", trimmed.screen());
    let [Effect::Leave(Some(output))] = &trimmed.press("\n").effects[..] else { panic!() };
    assert_eq!(output.text, "-target=aws_dynamodb_table.orders\n");
}

#[test]
fn the_choices_of_the_export_need_no_letters() {
    let export = || demo("/checkout type:aws_instance\n \x1bgj e");
    assert_eq!(
        export().press("j\n").count(Verdict::Approved),
        2,
        "a destroy waits for a second key"
    );
    let approved = export().press("j\n\n");
    assert_eq!((approved.count(Verdict::Approved), &approved.effects[..]), (7, &[][..]));
    let [Effect::Leave(Some(output))] = &export().press("jj\n\n").effects[..] else { panic!() };
    assert_eq!(output.text, "-target=aws_dynamodb_table.orders\n");
    assert_eq!(export().press("\t\n").address(), r#"module.network.aws_subnet.this["legacy-c"]"#);
}

#[test]
fn what_is_pulled_in_is_counted_even_if_the_filter_hides_it() {
    let screen = demo("/checkout type:aws_instance\n ").screen();
    assert!(screen.contains("↳ pulled in ~3 -/+1 -1"), "{screen}");
}

#[test]
fn an_empty_block_keeps_a_name_that_is_too_long_to_align() {
    let name = "server_side_encryption_configuration";
    let change = serde_json::json!({"actions": ["create"], "after": {name: [{}]}});
    let screen = User::new(&testing::plan_json(&[testing::resource("a.b", change)]), SMALL)
        .press("\tz.")
        .screen();
    assert!(screen.contains(name), "{screen}");
}

fn event() -> impl Strategy<Value = Event> {
    use Key::*;
    let named =
        [Enter, Esc, Tab, Backspace, Delete, Up, Down, Left, Right, PageUp, PageDown, Home, End];
    let position = || (0..140_u16, 0..40_u16).prop_map(|(x, y)| Position::new(x, y));
    prop_oneof![
        // `w` would write a file.
        12 => "[ -vx-~é漢]".prop_map(|text| Event::Key(Char(text.chars().next().unwrap()))),
        6 => proptest::sample::select(named.to_vec()).prop_map(Event::Key),
        1 => proptest::char::range('a', 'z').prop_map(|c| Event::Key(Ctrl(c))),
        1 => ".{0,12}".prop_map(Event::Paste),
        1 => position().prop_map(Event::Click),
        1 => (position(), -3..=3_isize).prop_map(|(at, rows)| Event::Wheel { at, rows }),
        2 => position().prop_map(|corner| Event::Resize(Size::new(corner.x, corner.y))),
    ]
}

proptest! {
    #![proptest_config(testing::seeded(12))]

    #[test]
    fn any_keys_at_any_size_draw_a_screen_of_plain_text(events in proptest::collection::vec(event(), 60)) {
        let mut user = User::new(DEMO, WIDE);
        for event in events {
            if let Event::Resize(size) = event {
                user.size = size;
            }
            user.explorer.handle(event);
            prop_assert!(!user.screen().contains(|c: char| c.is_control() && c != '\n'));
        }
    }
}
