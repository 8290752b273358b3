//! The filter of the tree: the search line, the view, and the classes of change that are hidden.

use tui_input::{Input, InputRequest};

use crate::analysis::{Analysis, Arrangement, Unanswerable};
use crate::plan::{Change, Counts, Kind, Subject};
use crate::query::{Looseness, NamedFilters, Query, QueryError, Selection};
use crate::tui::input::Class;

/// What the user has chosen to see, and the changes that match it.
#[derive(Default)]
pub struct Filter {
    pub input: Input,
    /// What is wrong with the search line. The last valid query stays in force meanwhile.
    pub error: Option<Mistake>,
    pub query: Query,
    pub named: NamedFilters,
    pub arrangement: Arrangement,
    pub hidden_classes: Vec<Class>,
    pub selection: Selection,
    /// The planned changes that are not shown.
    pub hidden: Counts,
    /// Whether the filter waits for background work, so that `selection` is still that of an
    /// earlier query.
    pub pending: bool,
}

/// Why the search line is not applied.
#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error(transparent)]
    Syntax(#[from] QueryError),
    #[error(transparent)]
    Unanswerable(#[from] Unanswerable),
}

impl Class {
    fn of(change: &Change) -> Self {
        match change.kind().filter(|_| change.subject == Subject::Resource) {
            Some(Kind::Create) => Self::Create,
            Some(Kind::Update) => Self::Update,
            Some(Kind::Replace) => Self::Replace,
            Some(Kind::Delete) => Self::Delete,
            _ => Self::Rest,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "creates",
            Self::Update => "updates",
            Self::Replace => "replacements",
            Self::Delete => "deletes",
            Self::Rest => "others",
        }
    }
}

impl Filter {
    pub fn is_active(&self) -> bool {
        !self.query.is_empty() || !self.hidden_classes.is_empty()
    }

    pub fn set_text(&mut self, text: &str, analysis: &Analysis) {
        self.input = Input::new(text.to_owned());
        self.parse(analysis);
    }

    /// Drops the selection, which is of another plan, and parses the search line for `loaded`.
    pub fn reset(&mut self, analysis: &Analysis) {
        (self.selection, self.hidden, self.query) = Default::default();
        self.parse(analysis);
    }

    /// Edits the search line, and returns whether the query has changed.
    pub fn edit(
        &mut self,
        requests: impl IntoIterator<Item = InputRequest>,
        analysis: &Analysis,
    ) -> bool {
        let changes = requests.into_iter().filter_map(|request| self.input.handle(request));
        changes.filter(|changed| changed.value).count() > 0 && self.parse(analysis)
    }

    pub fn toggle(&mut self, class: Class) {
        match self.hidden_classes.iter().position(|hidden| *hidden == class) {
            Some(at) => _ = self.hidden_classes.remove(at),
            None => self.hidden_classes.push(class),
        }
    }

    pub fn apply(&mut self, analysis: &Analysis) {
        self.pending = !analysis.is_ready_for(&self.query)
            || self.arrangement.needs_insights() && analysis.findings.insights_so_far().is_none();
        if self.pending {
            return;
        }
        let plan = analysis.plan();
        self.selection = analysis.select(&self.query, Looseness::Fuzzy);
        self.selection.ids.retain(|id| !self.hidden_classes.contains(&Class::of(&plan[*id])));
        let mut shown = self.selection.ids.iter().peekable();
        self.hidden = plan.count(analysis.all_ids().filter(|id| shown.next_if_eq(&id).is_none()));
    }

    fn parse(&mut self, analysis: &Analysis) -> bool {
        self.error = self.typed(analysis).map(|query| self.query = query).err();
        self.error.is_none()
    }

    fn typed(&self, analysis: &Analysis) -> Result<Query, Mistake> {
        let query = Query::parse(self.input.value(), &self.named)?;
        analysis.ensure_answerable(&query)?;
        Ok(query)
    }
}
