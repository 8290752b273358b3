//! The reason that a plan gives for an action: `action_reason` in plan JSON.
//!
//! The numbers are those of `ResourceInstanceActionReason` in Terraform's
//! `internal/plans/planproto/planfile.proto`.

/// Why an object is replaced, deleted, read or forgotten. `KNOWN` has each in words.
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
    /// A reason that this version of tfsift does not know, as the input spells it.
    Other(Box<str>),
}

/// A reason with its spelling in each format.
struct KnownReason {
    reason: Reason,
    /// The reason's number in a saved plan.
    number: i32,
    /// The reason's name in plan JSON.
    name: &'static str,
    meaning: &'static str,
}

const fn known(
    reason: Reason,
    number: i32,
    name: &'static str,
    meaning: &'static str,
) -> KnownReason {
    KnownReason { reason, number, name, meaning }
}

#[rustfmt::skip]
static KNOWN: [KnownReason; 16] = [
    known(Reason::CannotUpdate, 3, "replace_because_cannot_update", "it cannot be changed in place"),
    known(Reason::Tainted, 1, "replace_because_tainted", "it is tainted"),
    known(Reason::Requested, 2, "replace_by_request", "-replace asks for it"),
    known(Reason::Triggered, 9, "replace_by_triggers", "something in its replace_triggered_by changes"),
    known(Reason::NoResourceConfig, 4, "delete_because_no_resource_config", "it is not in the configuration"),
    known(Reason::NoModule, 8, "delete_because_no_module", "its module is not in the configuration"),
    known(Reason::WrongRepetition, 5, "delete_because_wrong_repetition", "its use of count or for_each has changed"),
    known(Reason::CountIndex, 6, "delete_because_count_index", "its index is out of range for count"),
    known(Reason::EachKey, 7, "delete_because_each_key", "its key is not in for_each"),
    known(Reason::NoMoveTarget, 12, "delete_because_no_move_target", "it was moved to an address that is not in the configuration"),
    known(Reason::Disabled, 14, "delete_because_enabled_false", "enabled is false"),
    known(Reason::ConfigUnknown, 10, "read_because_config_unknown", "its configuration has values that are not known yet"),
    known(Reason::DependencyPending, 11, "read_because_dependency_pending", "it depends on something that changes"),
    known(Reason::CheckNested, 13, "read_because_check_nested", "a check block needs it"),
    known(Reason::KeptByState, 15, "forgot_because_lifecycle_destroy_in_state", "it had destroy = false when it left the configuration"),
    known(Reason::KeptByConfig, 16, "forgot_because_lifecycle_destroy_in_config", "the configuration sets destroy = false"),
];

impl Reason {
    /// Parses an `action_reason` of plan JSON.
    pub fn from_name(name: &str) -> Self {
        let known = KNOWN.iter().find(|known| known.name == name);
        known.map_or_else(|| Self::Other(name.into()), |known| known.reason.clone())
    }

    /// The reason with this number in a saved plan, if it is known.
    pub fn from_number(number: i32) -> Option<Self> {
        KNOWN.iter().find(|known| known.number == number).map(|known| known.reason.clone())
    }

    pub fn name(&self) -> &str {
        self.known_field(|known| known.name)
    }

    /// The reason in plain words, to follow "because".
    pub fn meaning(&self) -> &str {
        self.known_field(|known| known.meaning)
    }

    /// One word for the change's row in the tree, if the reason explains a replacement that no
    /// attribute forces.
    pub fn tag(&self) -> Option<&'static str> {
        match self {
            Self::Tainted => Some("tainted"),
            Self::Requested => Some("requested"),
            Self::Triggered => Some("triggered"),
            _ => None,
        }
    }

    /// One `field` of the reason's row in `KNOWN`, or the input's own text for `Other`.
    fn known_field(&self, field: impl Fn(&'static KnownReason) -> &'static str) -> &str {
        match self {
            Self::Other(text) => text,
            _ => KNOWN.iter().find(|known| known.reason == *self).map_or("", field),
        }
    }
}
