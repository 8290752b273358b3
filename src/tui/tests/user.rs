//! Drives an explorer as a user would, with the plan and the review file in a temporary folder.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::layout::Size;
use tempfile::TempDir;

use crate::analysis::{GroupBy, RowKind};
use crate::load::{self, Input, LoadOptions, Loader};
use crate::query::{NamedFilters, Query};
use crate::render::Theme;
use crate::review::Verdict;
use crate::targeting::{self, ExportFormat, Exporter, ScriptContext, Shell};
use crate::tui::explorer::{Effect, Explorer};
use crate::tui::input::{Event, Key};
use crate::tui::model::Model;
use crate::tui::{Keymap, Settings, view};

pub const WIDE: Size = Size::new(120, 24);
pub const SMALL: Size = Size::new(80, 24);
/// Long enough that no test depends on the speed of the machine.
pub const TIMEOUT: Duration = Duration::from_secs(60);

pub struct User {
    pub explorer: Explorer,
    pub size: Size,
    pub effects: Vec<Effect>,
    folder: TempDir,
}

impl User {
    /// Opens `input`, and waits for all background work.
    pub fn new(input: &str, size: Size) -> Self {
        Self::before_the_analysis(input, size).finish_analysis()
    }

    pub fn before_the_analysis(input: &str, size: Size) -> Self {
        Self::before_the_marks(input, size).wait_for_marks()
    }

    pub fn before_the_marks(input: &str, size: Size) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("plan"), input).unwrap();
        Self::open(Input::File(folder.path().join("plan")), folder, size)
    }

    pub fn open(input: Input, folder: TempDir, size: Size) -> Self {
        let review = Some(folder.path().join("review.json"));
        let loader = Loader::new(vec![input], LoadOptions { review, ..LoadOptions::default() });
        let first = loader.load(&Query::default(), &load::plain_stdin).unwrap();
        let model = Model::new(first, Arc::new(loader), None, Arc::new(|| ()));
        let user = Self {
            explorer: Explorer::new(model, settings(), size),
            size,
            effects: Vec::new(),
            folder,
        };
        // Most tests are about changes, and `g` goes back to the overview.
        let is_on_overview = user.explorer.tree.current_kind() == Some(RowKind::Overview);
        user.press(if is_on_overview { "j" } else { "" })
    }

    /// Leaves the explorer and opens the same plan again, without waiting for its marks.
    pub fn restart(self) -> Self {
        self.explorer.model.flusher().flush().unwrap();
        Self::open(Input::File(self.path("plan")), self.folder, self.size)
    }

    /// Leaves the explorer and opens the demo again.
    pub fn restart_demo(self) -> Self {
        self.explorer.model.flusher().flush().unwrap();
        Self::open(Input::Demo, self.folder, self.size).wait_for_marks().finish_analysis()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn press(mut self, keys: &str) -> Self {
        for c in keys.chars() {
            let key = match c {
                '\n' => Key::Enter,
                '\t' => Key::Tab,
                '\x1b' => Key::Esc,
                _ => Key::Char(c),
            };
            self.effects.extend(self.explorer.handle(Event::Key(key)));
            self.effects.extend(self.explorer.handle(Event::Pause));
        }
        self
    }

    pub fn wait_for_marks(mut self) -> Self {
        while self.explorer.model.is_restoring_marks() {
            self.explorer.poll_marks(TIMEOUT);
        }
        self
    }

    pub fn finish_analysis(mut self) -> Self {
        self.explorer.loaded().analysis.precompute(|| false);
        self.explorer.loaded().analysis.prepare_causes();
        self.effects.extend(self.explorer.handle(Event::Wake));
        self
    }

    /// Waits until background work has put `text` on the screen.
    pub fn wait_for(mut self, text: &str) -> Self {
        let deadline = Instant::now() + TIMEOUT;
        while !self.screen().contains(text) {
            assert!(Instant::now() < deadline, "{}", self.screen());
            self.explorer.handle(Event::Wake);
        }
        self
    }

    pub fn screen(&self) -> String {
        let mut terminal =
            Terminal::new(TestBackend::new(self.size.width, self.size.height)).unwrap();
        terminal.draw(|frame| view::draw(&self.explorer, frame)).unwrap();
        let rows = terminal.backend().buffer().content.chunks(self.size.width.max(1).into());
        let text = rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>());
        text.map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.explorer.loaded().with_verdict(verdict).len()
    }

    /// The address of the row under the cursor.
    pub fn address(&self) -> &str {
        let item = self.explorer.tree.current_kind().unwrap();
        item.address(&self.explorer.loaded().analysis).unwrap()
    }
}

fn settings() -> Settings {
    Settings {
        title: "plan".to_owned(),
        theme: Theme::Palette,
        exporter: Exporter {
            format: ExportFormat::Args,
            shell: Shell::Posix,
            script_context: ScriptContext::default(),
            force: false,
        },
        strategy: targeting::Strategy::Target,
        filter: String::new(),
        filters: NamedFilters::new(),
        group_by: GroupBy::Module,
        muted: Vec::new(),
        keymap: Keymap::default(),
        mouse: true,
        ascii: false,
        show_age: false,
        reaction_time: Duration::ZERO,
        timeout: TIMEOUT,
    }
}
