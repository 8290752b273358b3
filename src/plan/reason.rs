//! Why the engine chose an action.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    CannotUpdate,
    Tainted,
    Requested,
    Triggered,
    NoResourceConfig,
    NoModule,
    WrongRepetition,
    CountIndex,
    EachKey,
    NoMoveTarget,
    Disabled,
    ConfigUnknown,
    DependencyPending,
    CheckNested,
    KeptByState,
    KeptByConfig,
    /// One that this version does not know, as the engine spelt it.
    Other(Box<str>),
}

struct Known {
    reason: Reason,
    /// Its `action_reason` in plan JSON.
    name: &'static str,
    meaning: &'static str,
}

const fn known(reason: Reason, name: &'static str, meaning: &'static str) -> Known {
    Known { reason, name, meaning }
}

#[rustfmt::skip]
static KNOWN: [Known; 16] = [
    known(Reason::CannotUpdate, "replace_because_cannot_update", "it cannot be changed in place"),
    known(Reason::Tainted, "replace_because_tainted", "it is tainted"),
    known(Reason::Requested, "replace_by_request", "-replace asks for it"),
    known(Reason::Triggered, "replace_by_triggers", "something in its replace_triggered_by changes"),
    known(Reason::NoResourceConfig, "delete_because_no_resource_config", "it is not in the configuration"),
    known(Reason::NoModule, "delete_because_no_module", "its module is not in the configuration"),
    known(Reason::WrongRepetition, "delete_because_wrong_repetition", "its use of count or for_each has changed"),
    known(Reason::CountIndex, "delete_because_count_index", "its index is out of range for count"),
    known(Reason::EachKey, "delete_because_each_key", "its key is not in for_each"),
    known(Reason::NoMoveTarget, "delete_because_no_move_target", "it was moved to an address that is not in the configuration"),
    known(Reason::Disabled, "delete_because_enabled_false", "enabled is false"),
    known(Reason::ConfigUnknown, "read_because_config_unknown", "its configuration has values that are not known yet"),
    known(Reason::DependencyPending, "read_because_dependency_pending", "it depends on something that changes"),
    known(Reason::CheckNested, "read_because_check_nested", "a check block needs it"),
    known(Reason::KeptByState, "forgot_because_lifecycle_destroy_in_state", "it had destroy = false when it left the configuration"),
    known(Reason::KeptByConfig, "forgot_because_lifecycle_destroy_in_config", "the configuration sets destroy = false"),
];

impl Reason {
    pub fn named(name: &str) -> Self {
        let known = KNOWN.iter().find(|known| known.name == name);
        known.map_or_else(|| Self::Other(name.into()), |known| known.reason.clone())
    }

    pub fn name(&self) -> &str {
        self.describe(|known| known.name)
    }

    /// In plain words, to follow "because".
    pub fn meaning(&self) -> &str {
        self.describe(|known| known.meaning)
    }

    /// One word for a replacement that no attribute forces.
    pub fn tag(&self) -> Option<&'static str> {
        match self {
            Self::Tainted => Some("tainted"),
            Self::Requested => Some("requested"),
            Self::Triggered => Some("triggered"),
            _ => None,
        }
    }

    fn describe(&self, field: impl Fn(&'static Known) -> &'static str) -> &str {
        match self {
            Self::Other(text) => text,
            _ => KNOWN.iter().find(|known| known.reason == *self).map_or("", field),
        }
    }
}
