//! The overview, the tabs and the widths of the panes.

use ratatui::layout::{Position, Size};

use super::user::{SMALL, User, WIDE};
use crate::analysis::{GroupBy, RowKind};
use crate::review::Verdict;
use crate::testing::DEMO;
use crate::tui::input::Event;

fn overview() -> User {
    User::new(DEMO, WIDE).press("g")
}

impl User {
    /// Clicks the first place where the screen shows `text`.
    fn click(mut self, text: &str) -> Self {
        let place = |(y, line): (usize, &str)| {
            Some(Position::new(line[..line.find(text)?].chars().count() as u16, y as u16))
        };
        let at = self.screen().lines().enumerate().find_map(place).unwrap();
        self.explorer.handle(Event::Click(at));
        self
    }
}

#[test]
fn the_overview_fills_in_and_keeps_the_cursor() {
    let user = User::before_the_analysis(DEMO, WIDE).press("g");
    assert!(user.screen().contains("Looking for risks…") && user.screen().contains("Destroys 10"));
    let user = user.finish_analysis().press("vv");
    assert!(user.screen().contains("6 high risks"));
    assert_eq!(user.explorer.tree.current_kind(), Some(RowKind::Overview));
}

#[test]
fn the_lines_of_the_overview_lead_to_their_changes() {
    assert_eq!(overview().press("\n\n").address(), "aws_dynamodb_table.sessions");
    let group = r#"module.service["api"].aws_security_group.this"#;
    assert_eq!(overview().click("opens tcp 22").address(), group);
    let next = overview().click("opens tcp 22").press("xg").click("opens tcp 22");
    assert_eq!(next.address(), group.replace("api", "checkout"), "a group leads to what is left");
    assert_eq!(overview().click("Destroys").explorer.filter.group_by, GroupBy::Action);
}

#[test]
fn the_overview_takes_no_mark_and_counts_those_that_are_made() {
    let user = overview().press("  xx");
    assert_eq!(user.count(Verdict::Unreviewed), 26);
    let screen = user.press("jjxg").screen();
    assert!(screen.contains("Review: 1 rejected, 25 left, with 5 high risks"), "{screen}");
}

#[test]
fn the_overview_counts_many_destroys_by_type() {
    let delete = |address: String| {
        format!(r#"{{"address": "{address}", "change": {{"actions": ["delete"]}}}}"#)
    };
    let addresses = (0..40).map(|key| format!("a_b.many[{key}]")).chain(["c_d.one".to_owned()]);
    let changes = Vec::from_iter(addresses.map(delete)).join(",");
    let plan = format!(r#"{{"format_version": "1.2", "resource_changes": [{changes}]}}"#);
    let user = User::new(&plan, WIDE).press("g");
    assert!(user.screen().contains("Destroys 41 objects"), "{}", user.screen());
    assert_eq!(user.click("- 40 × a_b").address(), "a_b.many[0]");
}

#[test]
fn a_long_address_gives_way_to_the_reason_and_keeps_its_key() {
    let screen = User::new(DEMO, Size::new(150, 24)).press("vvg").screen();
    let is_whole = |line: &str| {
        line.contains(r#"["assets"]"#) && line.contains("! stops blocking public access")
    };
    assert!(screen.lines().any(is_whole), "{screen}");
}

#[test]
fn a_tab_is_chosen_by_key_or_click() {
    let view = |user: User| user.explorer.filter.group_by;
    assert_eq!(view(overview().click("Same edit")), GroupBy::SameEdit);
    assert_eq!(view(overview().click("Access")), GroupBy::Access);
    assert_eq!(view(overview().press("vvvvv")), GroupBy::Module);
    let without_tab = overview().click("Destroys");
    assert!(without_tab.screen().contains("│ Action "));
    assert_eq!(view(without_tab.press("v")), GroupBy::Module);
}

#[test]
fn no_reason_is_cut_while_there_is_room() {
    let screen = User::new(DEMO, Size::new(150, 50)).press("L").screen();
    assert!(
        screen.contains("aws_s3_bucket_public_access_block.this  ! stops blocking public access"),
        "{screen}"
    );
}

#[test]
fn a_long_heading_goes_on_below_the_diff() {
    let note = format!("jc{}\n", "wait ".repeat(150));
    let user = User::new(DEMO, SMALL).press(&note);
    assert!(user.screen().contains("forces replacement") && !user.screen().contains("wait wait"));
    assert!(
        user.explorer.pane.rows.iter().any(|row| row.line.to_string().starts_with("note: wait"))
    );
}
