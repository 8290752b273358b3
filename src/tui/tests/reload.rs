//! What `R` keeps when the plan's file has been written again.

use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use super::user::{TIMEOUT, User, WIDE};
use crate::load::Input;
use crate::review::Verdict;
use crate::testing::{DEMO, plan_json, resource};
use crate::tui::explorer::Effect;

/// A plan that updates `size` in each of these resources. `a.b=2` gives the new size, else it is 1.
fn plan(resources: &str) -> String {
    let update = |text: &str| {
        let (address, size) = text.split_once('=').unwrap_or((text, "1"));
        resource(address, json!({"before": {"size": "0"}, "after": {"size": size}}))
    };
    plan_json(&Vec::from_iter(resources.split(' ').map(update)))
}

impl User {
    fn with_plan(resources: &str) -> Self {
        Self::new(&plan(resources), WIDE)
    }

    fn write_plan(self, resources: &str) -> Self {
        fs::write(self.path("plan"), plan(resources)).unwrap();
        self
    }

    fn finish_reload(mut self) -> Self {
        assert!(self.explorer.finish_reload(TIMEOUT));
        self.wait_for_marks().finish_analysis()
    }

    fn reload(self, resources: &str) -> Self {
        self.write_plan(resources).press("R").finish_reload()
    }

    fn addresses(&self, verdict: Verdict) -> Vec<&str> {
        let loaded = self.explorer.loaded();
        let ids = loaded.with_verdict(verdict).into_iter();
        ids.map(|id| loaded.plan()[id].address.as_str()).collect()
    }
}

#[test]
fn the_cursor_stays_on_its_address() {
    let user = User::with_plan("t.b t.c t.d").press("j");
    assert_eq!(user.address(), "t.c");
    let user = user.reload("t.a t.aa t.b t.c");
    assert_eq!(user.address(), "t.c");
    assert!(user.screen().contains("Reloaded") && !user.screen().contains("t.d"));
}

#[test]
fn the_cursor_stays_near_a_change_that_is_gone() {
    let user = User::with_plan("t.a t.b t.c t.d").press("jj").reload("t.a t.b t.d");
    assert_eq!(user.address(), "t.d");
    assert!(user.screen().contains("t.c is gone, so the cursor has moved"));
}

#[test]
fn the_cursor_stays_in_the_diff() {
    let user = User::with_plan("t.b").press("\tG");
    let line = user.explorer.pane.scroll.cursor();
    assert!(line > 0);
    assert_eq!(user.reload("t.a t.b").explorer.pane.scroll.cursor(), line);
}

#[test]
fn folds_stay_on_their_modules() {
    let user = User::with_plan("module.m.t.x module.m.t.y module.n.t.v module.n.t.w").press("gjh");
    let all = "module.a.t.a module.a.t.b module.m.t.x module.m.t.y module.n.t.v module.n.t.w";
    let user = user.reload(all);
    assert_eq!(user.address(), "module.m");
    let user = user.press("jj");
    assert_eq!(user.address(), "module.n.t.v");
    assert_eq!(user.press("gjj").address(), "module.a.t.a");
}

#[test]
fn the_filter_stays_and_is_applied_to_the_new_plan() {
    let user = User::with_plan("t.a u.b").press("/type:u\n").reload("t.a u.b u.c");
    assert_eq!(user.explorer.filter.input.value(), "type:u");
    assert_eq!(user.press("a").addresses(Verdict::Approved), ["u.b", "u.c"]);
}

#[test]
fn a_mark_made_just_before_a_reload_lands_on_its_change() {
    let user = User::with_plan("t.b t.c").write_plan("t.a t.b t.c").press(" xR").finish_reload();
    assert_eq!(user.addresses(Verdict::Approved), ["t.b"]);
    assert_eq!(user.addresses(Verdict::Rejected), ["t.c"]);
}

#[test]
fn a_mark_made_during_a_reload_is_for_the_plan_on_screen() {
    let user = User::with_plan("t.b t.c").write_plan("t.a t.b t.c=2").press("R  ").finish_reload();
    assert_eq!(user.addresses(Verdict::Approved), ["t.b"]);
    assert_eq!(user.addresses(Verdict::Stale), ["t.c"]);
    assert!(user.screen().contains("Reloaded. Kept 1 mark, and 1 went stale"));
}

#[test]
fn marks_survive_a_reload_when_they_cannot_be_saved() {
    let user = User::with_plan("t.b t.c");
    fs::create_dir(user.path("review.json")).unwrap();
    let user = user.press(" ").reload("t.a t.b t.c");
    assert_eq!(user.addresses(Verdict::Approved), ["t.b"]);
    assert!(user.screen().contains("Marks are not saved"));
}

#[test]
fn a_reload_waits_until_a_note_is_finished() {
    let mut user = User::with_plan("t.b t.c").write_plan("t.a t.b t.c").press("Rcwhy");
    assert!(!user.explorer.finish_reload(TIMEOUT));
    let user = user.press("\n").finish_reload();
    let loaded = user.explorer.loaded();
    let noted = loaded.all_ids().filter(|id| loaded.note(*id).is_some());
    assert_eq!(Vec::from_iter(noted.map(|id| loaded.plan()[id].address.as_str())), ["t.b"]);
}

#[test]
fn an_export_asked_for_during_a_reload_is_of_the_new_plan() {
    let user = User::with_plan("t.a t.b t.c").press("  ").write_plan("t.a t.b=2 t.c").press("Re");
    let user = user.finish_reload().press("\n");
    let [Effect::Leave(Some(output))] = &user.effects[..] else { panic!("{}", user.screen()) };
    assert_eq!(output.text, "-target=t.a\n");
}

#[test]
fn a_failed_reload_keeps_the_plan() {
    let user = User::with_plan("t.a t.b").press(" ");
    fs::write(user.path("plan"), "").unwrap();
    let user = user.press("R").finish_reload();
    assert!(user.screen().contains("Not reloaded"), "{}", user.screen());
    assert_eq!((user.address(), user.addresses(Verdict::Approved)), ("t.b", vec!["t.a"]));
}

#[test]
fn a_changed_file_is_announced_until_it_is_reloaded() {
    let mut user = User::with_plan("t.a").write_plan("t.a t.b");
    user.explorer.model.poll_watch(TIMEOUT);
    let user = user.press("j");
    assert!(user.screen().contains("The plan has changed on disk: R reloads it"));
    assert!(!user.press("R").finish_reload().screen().contains("changed on disk"));
}

#[test]
fn a_plan_without_a_file_is_not_reloaded() {
    let user = User::open(Input::Demo, tempfile::tempdir().unwrap(), WIDE).wait_for_marks();
    assert!(user.press("R").screen().contains("Only a plan from a file or a folder"));
}

#[test]
fn keys_behind_a_queued_export_do_not_print_it_unseen() {
    let user = User::with_plan("t.a t.b").press(" Re\n").finish_reload();
    assert!(user.effects.is_empty() && user.explorer.mode.depends_on_marks());
}

#[test]
fn an_open_confirmation_does_not_hold_back_a_queued_export() {
    let user = User::new(DEMO, WIDE).press(" Rae").finish_reload();
    assert!(user.explorer.mode.depends_on_marks());
    assert_eq!(user.count(Verdict::Approved), 1);
}

#[test]
fn the_last_valid_query_stays_while_the_search_line_has_an_error() {
    let user = User::with_plan("t.a u.b").press("R/type:u \"").finish_reload();
    assert!(user.explorer.filter.error.is_some());
    assert_eq!(user.explorer.filter.selection.ids.len(), 1);
}

#[test]
fn a_key_that_comes_just_after_a_slow_reload_marks_nothing() {
    let mut user = User::with_plan("t.a").write_plan("t.a=2").press("R");
    user.explorer.settings.reaction_time = TIMEOUT;
    thread::sleep(Duration::from_millis(100));
    let user = user.finish_reload().press(" ");
    assert_eq!(user.count(Verdict::Approved), 0);
    assert!(user.screen().contains("that key was ignored"));
}

#[test]
fn a_note_after_a_rejection_is_about_that_change_across_a_reload() {
    let user = User::with_plan("t.b t.c").write_plan("t.a t.b t.c").press("Rx").finish_reload();
    assert!(user.press("c").screen().contains("note on t.b:"));
}

#[test]
fn marks_that_lose_their_stack_are_counted() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.json", "b.json"] {
        fs::write(folder.path().join(name), plan("t.a")).unwrap();
    }
    let user = User::open(Input::File(folder.path().to_owned()), folder, WIDE).wait_for_marks();
    let user = user.finish_analysis().press("Gx");
    fs::remove_file(user.path("a.json")).unwrap();
    let screen = user.press("R").finish_reload().screen();
    assert!(
        screen.contains("without 1 mark on a stack that is gone or has another name"),
        "{screen}"
    );
}
