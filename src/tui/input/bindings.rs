//! The key table, from which the default keys, the help and the manual page all come.

use super::command::{ChangeClass, Direction, ExportCommand, KeyCommand, Motion, RowCommand};
use super::key::Key;

/// One command with its default keys.
pub struct Binding {
    /// The command's name under `[keys]` in the config file.
    pub name: &'static str,
    pub keys: &'static [Key],
    pub command: KeyCommand,
    pub help: &'static str,
}

/// A heading of the help, with its bindings.
pub struct Topic {
    pub name: &'static str,
    pub bindings: &'static [Binding],
}

const fn bind(
    name: &'static str,
    keys: &'static [Key],
    command: KeyCommand,
    help: &'static str,
) -> Binding {
    Binding { name, keys, command, help }
}

#[rustfmt::skip]
pub const TOPICS: &[Topic] = {
    use {KeyCommand::*, ExportCommand::*, Direction::*, Key::{Char, Ctrl}, Motion::*, RowCommand::*};
    &[
        Topic { name: "Review", bindings: &[
            bind("approve", &[Char(' ')], Row(Approve), "approve, or clear"),
            bind("reject", &[Char('x')], Row(Reject), "reject, or clear"),
            bind("approve-all", &[Char('a')], ApproveAll, "approve all that is shown"),
            bind("undo", &[Char('u')], Undo, "undo"),
            bind("next-unreviewed", &[Char(']')], Unreviewed(Forward), "next unreviewed"),
            bind("previous-unreviewed", &[Char('[')], Unreviewed(Backward), "previous unreviewed"),
            bind("apply", &[Char('p')], Apply, "apply what is approved"),
            bind("export", &[Char('e')], Export, "export what is approved"),
            bind("copy-moved", &[Char('m')], CopyMoved, "copy the row's moved blocks"),
            bind("write", &[Char('w')], Write, "write moved.tf or the export"),
            bind("note", &[Char('c')], Note, "write a note"),
            bind("copy", &[Char('y')], Copy, "copy the address or export"),
        ] },
        Topic { name: "Find", bindings: &[
            bind("search", &[Char('/')], Search, "search"),
            bind("back", &[Key::Esc], Back, "clear the search, go back"),
            bind("next-hit", &[Char('n')], Hit(Forward), "next hit"),
            bind("previous-hit", &[Char('N')], Hit(Backward), "previous hit"),
            bind("next-view", &[Char('v')], NextView, "next view"),
            bind("cause", &[Char('b')], Cause, "go to the cause"),
            bind("edit", &[Char('o')], Edit, "open it in the editor"),
            bind("creates", &[Char('1')], Toggle(ChangeClass::Create), "show or hide creates"),
            bind("updates", &[Char('2')], Toggle(ChangeClass::Update), "show or hide updates"),
            bind("replacements", &[Char('3')], Toggle(ChangeClass::Replace), "show or hide replacements"),
            bind("deletes", &[Char('4')], Toggle(ChangeClass::Delete), "show or hide deletes"),
            bind("others", &[Char('5')], Toggle(ChangeClass::Other), "show or hide other actions"),
        ] },
        Topic { name: "Move", bindings: &[
            bind("down", &[Char('j'), Key::Down], Row(Move(Rows(1))), "next row"),
            bind("up", &[Char('k'), Key::Up], Row(Move(Rows(-1))), "previous row"),
            bind("half-page-down", &[Ctrl('d')], Row(Move(HalfPages(1))), "half a page down"),
            bind("half-page-up", &[Ctrl('u')], Row(Move(HalfPages(-1))), "half a page up"),
            bind("page-down", &[Key::PageDown], Row(Move(HalfPages(2))), "page down"),
            bind("page-up", &[Key::PageUp], Row(Move(HalfPages(-2))), "page up"),
            bind("first", &[Char('g'), Key::Home], Row(Move(First)), "first row"),
            bind("last", &[Char('G'), Key::End], Row(Move(Last)), "last row"),
            bind("unfold", &[Char('l'), Key::Right], Row(Unfold), "unfold"),
            bind("fold", &[Char('h'), Key::Left], Row(Fold), "fold, or go to the parent"),
            bind("enter", &[Key::Enter], Row(Enter), "open, fold or choose"),
            bind("unfold-all", &[Char('L')], UnfoldAll, "unfold all"),
            bind("fold-all", &[Char('H')], FoldAll, "fold all"),
        ] },
        Topic { name: "Diff", bindings: &[
            bind("switch-pane", &[Key::Tab], SwitchPane, "switch pane"),
            bind("zoom", &[Char('z')], Zoom, "zoom the pane"),
            bind("diff-down", &[Char('J')], ScrollDiff(HalfPages(1)), "scroll the diff down"),
            bind("diff-up", &[Char('K')], ScrollDiff(HalfPages(-1)), "scroll the diff up"),
            bind("next-change", &[Char('}')], ChangedLine(Forward), "next changed line"),
            bind("previous-change", &[Char('{')], ChangedLine(Backward), "previous changed line"),
            bind("unchanged", &[Char('.')], Unchanged, "unchanged attributes"),
            bind("side-by-side", &[Char('d')], SideBySide, "side by side"),
            bind("original", &[Char('r')], Original, "the original text"),
            bind("reveal", &[Char('S')], Reveal, "reveal the secret here"),
        ] },
        Topic { name: "In the export", bindings: &[
            bind("format", &[Char('f')], InExport(NextFormat), "next format"),
            bind("shell", &[Char('s')], InExport(NextShell), "next shell"),
            bind("approve-pulled", &[Char('A')], InExport(ApprovePullIns), "approve what is pulled in"),
            bind("trim", &[Char('T')], InExport(Trim), "drop what pulls in others"),
            bind("widen", &[Char('W')], InExport(Widen), "target needed instances too"),
            bind("exclude", &[Char('X')], InExport(Exclude), "exclude what is rejected"),
            bind("force", &[Char('F')], InExport(Force), "export despite a rejection"),
        ] },
        Topic { name: "Program", bindings: &[
            bind("help", &[Char('?')], Help, "help"),
            bind("reload", &[Char('R')], Reload, "reload, or plan again"),
            bind("output", &[Char('O')], Output, "output of plan and apply"),
            bind("quit", &[Char('q')], Quit, "quit, or close"),
            bind("interrupt", &[Ctrl('c')], Interrupt, "quit, or stop an apply"),
            bind("suspend", &[Ctrl('z')], Suspend, "suspend"),
            bind("repaint", &[Ctrl('l')], Repaint, "draw the screen again"),
        ] },
    ]
};
