//! Compares firewall rules and lists of allowed addresses.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;

use super::object::{NOT_SHOWN, Object};
use super::ranges::{Addresses, Ports, Range};
use super::{AccessChange, AccessEdit, Traits};
use crate::insight::conditions::{Conditions, Paths, Types, UNKNOWN};
use crate::plan::{Side, Value};

/// The names that Azure has for every address.
const ANYWHERE: &[&str] = &["*", "any", "internet"];

/// A rule that is cut into more pieces than this counts as new from there on.
const MAX_PIECES: usize = 256;

/// A `[[firewall]]` table: where some resource types keep their rules. assets/risk/README.md
/// describes its fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FirewallSchema {
    pub types: Types,
    #[serde(default)]
    at: Paths,
    #[serde(default)]
    source: Paths,
    #[serde(default)]
    last_source: Paths,
    #[serde(default)]
    destination: Paths,
    #[serde(default)]
    target: Paths,
    #[serde(default)]
    protocol: Paths,
    #[serde(default)]
    ports: Paths,
    #[serde(default)]
    last_port: Paths,
    #[serde(default)]
    priority: Paths,
    #[serde(default)]
    outbound: Conditions,
    #[serde(default)]
    deny: Conditions,
    #[serde(default)]
    is_deny: bool,
    #[serde(default)]
    unless: Conditions,
}

/// The traffic with one peer, on one range of ports, that a rule is about.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Traffic {
    is_deny: bool,
    is_outbound: bool,
    /// Of two rules, the one with the lower number decides.
    priority: Option<u32>,
    /// The peer as it is written: addresses, or the name of a group.
    peer: String,
    addresses: Option<Addresses>,
    ports: Ports,
    /// Whether plan text leaves the ports out, so that they count as all.
    has_hidden_ports: bool,
    /// What the rule applies to. Empty for all that is behind the firewall.
    targets: Vec<String>,
}

/// Some ports at some addresses.
#[derive(Clone, Copy)]
struct Piece {
    addresses: Range,
    ports: Range,
}

pub fn changes(schemas: &[Arc<FirewallSchema>], sides: &[Value; 2]) -> Vec<AccessChange> {
    let [old, new] = sides
        .each_ref()
        .map(|side| Vec::from_iter(schemas.iter().flat_map(|each| each.traffic(side))));
    // What rules that cannot be read seem to close, they may well keep open.
    let is_readable = schemas.iter().all(|schema| !Object::new(&sides[1]).hides(&schema.at));
    let lost = if is_readable { difference(&old, &new, Side::Before) } else { Vec::new() };
    [difference(&new, &old, Side::After), lost].concat()
}

/// What `ours`, the rules on `side`, allow or deny that `theirs` do not.
fn difference(ours: &[Traffic], theirs: &[Traffic], side: Side) -> Vec<AccessChange> {
    let has_deny = ours.iter().chain(theirs).any(|each| each.is_deny);
    let unchanged: HashSet<_> = theirs.iter().filter(|_| !has_deny).collect();
    let [ours, theirs] = [ours, theirs].map(|rules| {
        Vec::from_iter(rules.iter().map(|rule| {
            let overrides = |other: &&Traffic| {
                has_deny
                    && !rule.is_deny
                    && other.is_deny
                    && other.priority < rule.priority
                    && other.may_meet(rule)
            };
            let denied = rules.iter().take_while(|_| has_deny).filter(overrides);
            (rule, denied.fold(vec![rule.piece()], |left, deny| without(left, deny.piece())))
        }))
    });
    let row = |(rule, pieces): &(&Traffic, Vec<Piece>)| {
        let alike = theirs
            .iter()
            .filter(|(other, _)| other.is_deny == rule.is_deny && other.may_meet(rule));
        let left = alike
            .flat_map(|(_, pieces)| pieces)
            .fold(pieces.clone(), |left, other| without(left, *other));
        let is_internet =
            |piece: &&Piece| rule.addresses.is_some() && Addresses(piece.addresses).is_internet();
        let ports = |pieces: &mut dyn Iterator<Item = &Piece>| {
            Vec::from_iter(
                Range::merged(pieces.map(|piece| piece.ports).collect()).into_iter().map(Ports),
            )
        };
        let (all, public) = (ports(&mut left.iter()), ports(&mut left.iter().filter(is_internet)));
        let actions = match all.iter().any(|ports| ports.has_several_protocols()) {
            true if rule.has_hidden_ports => vec![format!("ports {NOT_SHOWN}")],
            true => vec![Ports::ALL.to_string()],
            false => all.iter().map(Ports::to_string).collect(),
        };
        let traits = Traits {
            port: true,
            outbound: rule.is_outbound,
            anyone: !rule.is_outbound && !public.is_empty(),
            web: public.iter().all(|ports| ports.is_web()),
            ..Traits::default()
        };
        (!all.is_empty()).then(|| AccessChange {
            edit: AccessEdit::new(side, rule.is_deny),
            who: rule.peer.clone(),
            actions,
            resources: rule.targets.clone(),
            conditions: Vec::new(),
            traits,
        })
    };
    ours.iter().filter(|(rule, _)| !unchanged.contains(rule)).filter_map(row).collect()
}

fn without(pieces: Vec<Piece>, other: Piece) -> Vec<Piece> {
    let meets = |piece: &Piece| {
        piece.addresses.intersection(other.addresses).zip(piece.ports.intersection(other.ports))
    };
    if pieces.len() > MAX_PIECES || !pieces.iter().any(|piece| meets(piece).is_some()) {
        return pieces;
    }
    let cut = |piece: Piece| match meets(&piece) {
        None => vec![piece],
        Some((addresses, ports)) => {
            let elsewhere =
                piece.addresses.around(addresses).map(|addresses| Piece { addresses, ..piece });
            elsewhere
                .chain(piece.ports.around(ports).map(|ports| Piece { addresses, ports }))
                .collect()
        }
    };
    pieces.into_iter().flat_map(cut).collect()
}

impl Traffic {
    /// Whether this applies to all that `other` does, goes the same way, and like it is about
    /// addresses or about one known group.
    fn may_meet(&self, other: &Self) -> bool {
        let has_targets = !other.targets.is_empty()
            && other.targets.iter().all(|each| self.targets.contains(each));
        (self.is_outbound, self.has_hidden_ports) == (other.is_outbound, other.has_hidden_ports)
            && (self.targets.is_empty() || has_targets || other.targets == [UNKNOWN])
            && match (self.addresses, other.addresses) {
                (None, None) => self.peer == other.peer && self.peer != UNKNOWN,
                (ours, theirs) => ours.is_some() && theirs.is_some(),
            }
    }

    fn piece(&self) -> Piece {
        let addresses = self.addresses.map_or(Range { first: 0, last: 0 }, |each| each.0);
        Piece { addresses, ports: self.ports.0 }
    }
}

impl FirewallSchema {
    fn traffic(&self, resource: &Value) -> Vec<Traffic> {
        let resource = Object::new(resource);
        // The resource stands for the blocks that plan text leaves out.
        let hides_blocks =
            resource.is_partial() && Object::is_at_resource(&self.source) && !self.is_deny;
        let rules = resource.blocks(&self.at).into_iter().chain(hides_blocks.then_some(resource));
        rules
            .filter(|rule| !rule.meets_any(&self.unless))
            .flat_map(|rule| self.of_rule(rule))
            .collect()
    }

    fn of_rule(&self, rule: Object) -> Vec<Traffic> {
        let is_outbound = self.source.is_empty() || rule.meets_any(&self.outbound);
        let is_deny = self.is_deny || rule.meets_any(&self.deny);
        let priority = rule.all(&self.priority).first().and_then(|digits| digits.parse().ok());
        let uses_destination = is_outbound && !self.destination.is_empty();
        let mut peers = spans(
            rule,
            if uses_destination { &self.destination } else { &self.source },
            &self.last_source,
        );
        peers.retain(|peer| peer != "false");
        peers.extend((peers.is_empty() && rule.is_partial()).then(|| NOT_SHOWN.to_owned()));
        let protocol = rule.all(&self.protocol).pop().unwrap_or_default();
        let mut ports = spans(rule, &self.ports, &self.last_port);
        let has_hidden_ports = ports.is_empty() && rule.is_partial() && !self.ports.is_empty();
        ports.extend(ports.is_empty().then(String::new));
        let mut targets = if is_outbound { Vec::new() } else { rule.all(&self.target) };
        if targets.iter().any(|target| target == "*") {
            targets.clear();
        }
        let ports = ports
            .iter()
            .flat_map(|each| each.split(','))
            .flat_map(|each| Ports::parse(&protocol, each));
        let with_peers = |ports| {
            let targets = &targets;
            peers.iter().map(move |peer| {
                let is_anywhere = ANYWHERE.iter().any(|name| name.eq_ignore_ascii_case(peer));
                let addresses = Addresses::parse(if is_anywhere { "0.0.0.0/0" } else { peer });
                let peer = if peer == "true" { "itself".to_owned() } else { peer.clone() };
                let targets = targets.clone();
                Traffic {
                    is_deny,
                    is_outbound,
                    priority,
                    peer,
                    addresses,
                    ports,
                    has_hidden_ports,
                    targets,
                }
            })
        };
        ports.flat_map(with_peers).collect()
    }
}

/// The texts at `firsts`. If the rule has an end at `last`, each is written as `first-last`.
fn spans(rule: Object, firsts: &Paths, last: &Paths) -> Vec<String> {
    let last = rule.all(last).pop();
    let span = |first: String| match &last {
        Some(last) if *last != first => format!("{first}-{last}"),
        _ => first,
    };
    let mut firsts = rule.all(firsts);
    // Plan text may show only the end. The last address of all is taken to end the whole range.
    let first =
        last.as_deref().map(|last| if last == "255.255.255.255" { "0.0.0.0" } else { last });
    firsts.extend(first.filter(|_| firsts.is_empty()).map(str::to_owned));
    firsts.into_iter().map(span).collect()
}
