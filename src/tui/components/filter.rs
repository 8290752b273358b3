//! The filter of the tree: the search line, the view, and the classes of change that are hidden.

use tui_input::{Input, InputRequest};

use crate::analysis::{GroupBy, LoadedPlan, UnsupportedQuery};
use crate::plan::{Change, ChangeId, ChangeKind, Counts, Section};
use crate::query::{MatchMode, NamedFilters, Query, QueryError, Selection};
use crate::tui::input::ChangeClass;

/// What the user has chosen to see, and the changes that match it.
#[derive(Default)]
pub struct Filter {
    pub input: Input,
    /// What is wrong with the search line. The last valid query stays in force meanwhile.
    pub error: Option<FilterError>,
    pub query: Query,
    pub named: NamedFilters,
    pub group_by: GroupBy,
    pub hidden_classes: Vec<ChangeClass>,
    pub selection: Selection,
    /// The changes that do not match, and are shown because the user has followed a cause to them.
    pub followed: Vec<ChangeId>,
    /// The planned changes that are not shown.
    pub hidden: Counts,
    /// Whether the filter waits for background work, so that `selection` is still that of an
    /// earlier query.
    pub pending: bool,
}

/// Why the search line is not applied.
#[derive(Debug, thiserror::Error)]
pub enum FilterError {
    #[error(transparent)]
    Syntax(#[from] QueryError),
    #[error(transparent)]
    Unsupported(#[from] UnsupportedQuery),
}

impl ChangeClass {
    fn from_change(change: &Change) -> Self {
        match change.kind().filter(|_| change.section == Section::Resource) {
            Some(ChangeKind::Create) => Self::Create,
            Some(ChangeKind::Update) => Self::Update,
            Some(ChangeKind::Replace) => Self::Replace,
            Some(ChangeKind::Delete) => Self::Delete,
            _ => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "creates",
            Self::Update => "updates",
            Self::Replace => "replacements",
            Self::Delete => "deletes",
            Self::Other => "others",
        }
    }
}

impl Filter {
    pub fn is_active(&self) -> bool {
        !self.query.is_empty() || !self.hidden_classes.is_empty()
    }

    pub fn set_text(&mut self, text: &str, loaded: &LoadedPlan) {
        self.input = Input::new(text.to_owned());
        self.parse(loaded);
    }

    /// Drops the selection, which is of another plan, and parses the search line for `loaded`. If
    /// the line has an error, the last valid query stays, provided that `loaded` supports it.
    pub fn reset(&mut self, loaded: &LoadedPlan) {
        (self.selection, self.hidden) = Default::default();
        if loaded.ensure_supported(&self.query).is_err() {
            self.query = Query::default();
        }
        self.parse(loaded);
    }

    /// Edits the search line, and returns whether the query has changed.
    pub fn edit(
        &mut self,
        requests: impl IntoIterator<Item = InputRequest>,
        loaded: &LoadedPlan,
    ) -> bool {
        let changes = requests.into_iter().filter_map(|request| self.input.handle(request));
        changes.filter(|changed| changed.value).count() > 0 && self.parse(loaded)
    }

    pub fn toggle(&mut self, class: ChangeClass) {
        self.followed.clear();
        match self.hidden_classes.iter().position(|hidden| *hidden == class) {
            Some(at) => _ = self.hidden_classes.remove(at),
            None => self.hidden_classes.push(class),
        }
    }

    pub fn apply(&mut self, loaded: &LoadedPlan) {
        self.pending =
            !loaded.is_ready_for(&self.query) || !self.group_by.is_ready(&loaded.analysis);
        if self.pending {
            return;
        }
        let plan = loaded.plan();
        self.selection = loaded.select(&self.query, MatchMode::Fuzzy);
        self.selection
            .ids
            .retain(|id| !self.hidden_classes.contains(&ChangeClass::from_change(&plan[*id])));
        let mut shown = self.selection.ids.iter().peekable();
        self.hidden = plan.count(loaded.all_ids().filter(|id| shown.next_if_eq(&id).is_none()));
    }

    /// The changes that the tree has, in ascending order.
    pub fn shown(&self) -> Vec<ChangeId> {
        let mut ids = [&self.selection.ids[..], &self.followed].concat();
        ids.sort();
        ids.dedup();
        ids
    }

    fn parse(&mut self, loaded: &LoadedPlan) -> bool {
        self.followed.clear();
        self.error = self.typed_query(loaded).map(|query| self.query = query).err();
        self.error.is_none()
    }

    fn typed_query(&self, loaded: &LoadedPlan) -> Result<Query, FilterError> {
        let query = Query::parse(self.input.value(), &self.named)?;
        loaded.ensure_supported(&query)?;
        Ok(query)
    }
}
