//! Addresses and ports as ranges of numbers.

use std::fmt;
use std::net::IpAddr;

/// IPv4 addresses count from here, in a part of the IPv6 space that is never routed.
const IPV4_START: u128 = 0xffff << 32;

/// A range of IPv4 with at least this many addresses, a /8, is as good as the internet.
const INTERNET_SIZE: u128 = 1 << 24;
/// The same for IPv6, a /16.
const IPV6_INTERNET_SIZE: u128 = 1 << 112;

const PORTS: u128 = 1 << 16;
const PROTOCOLS: &[(&str, u128)] = &[
    ("icmp", 1),
    ("tcp", 6),
    ("udp", 17),
    ("gre", 47),
    ("esp", 50),
    ("ah", 51),
    ("icmpv6", 58),
    ("sctp", 132),
];

/// The numbers from `first` to `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    pub first: u128,
    pub last: u128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Addresses(pub Range);

/// Ports of one protocol, or all traffic. The protocols follow one another in one range of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ports(pub Range);

impl Range {
    pub fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        (first <= last).then_some(Self { first, last })
    }

    /// The parts before and after `inner`, which this range contains.
    pub fn around(self, inner: Self) -> impl Iterator<Item = Self> {
        let before = (self.first < inner.first).then(|| Self { last: inner.first - 1, ..self });
        let after = (inner.last < self.last).then(|| Self { first: inner.last + 1, ..self });
        before.into_iter().chain(after)
    }

    /// The fewest ranges that hold the same numbers.
    pub fn merged(mut ranges: Vec<Self>) -> Vec<Self> {
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let touches = next.first <= kept.last.saturating_add(1);
            if touches {
                kept.last = kept.last.max(next.last);
            }
            touches
        });
        ranges
    }
}

impl Addresses {
    /// Parses an address, a CIDR block, or two addresses with a `-` between them.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some((first, last)) = text.split_once('-') {
            let (first, last) = (Self::parse(first)?.0.first, Self::parse(last)?.0.last);
            return (first <= last).then_some(Self(Range { first, last }));
        }
        let (address, prefix) = text.split_once('/').map_or((text, None), |(a, b)| (a, Some(b)));
        let (number, bits) = match address.parse().ok()? {
            IpAddr::V4(address) => (IPV4_START + u128::from(address.to_bits()), u32::BITS),
            IpAddr::V6(address) => (address.to_bits(), u128::BITS),
        };
        let host_bits =
            bits.checked_sub(prefix.map_or(Some(bits), |digits| digits.parse().ok())?)?;
        let hosts = u128::MAX.checked_shr(u128::BITS - host_bits).unwrap_or(0);
        // `::/0` would hold IPv4 too.
        let least = if bits == u128::BITS && number | hosts >= IPV4_START << 1 {
            IPV4_START << 1
        } else {
            0
        };
        Some(Self(Range { first: (number & !hosts).max(least), last: number | hosts }))
    }

    /// Whether the range is so wide, and so public, that anyone can get an address in it.
    pub fn is_internet(self) -> bool {
        let Range { first, last } = self.0;
        let size = if last < IPV4_START << 1 { INTERNET_SIZE } else { IPV6_INTERNET_SIZE };
        let mut private = ["10.0.0.0/8", "127.0.0.0/8", "224.0.0.0/3", "fc00::/6"]
            .into_iter()
            .filter_map(Self::parse);
        last - first >= size - 1 && !private.any(|private| private.0.contains(self.0))
    }
}

impl Ports {
    pub const ALL: Self = Self(Range { first: 0, last: 256 * PORTS - 1 });

    /// The ranges for a `protocol`, by name or number, and `ports` such as `80-90`. Ports without a
    /// protocol are those of TCP and UDP. What cannot be parsed counts as all.
    pub fn parse(protocol: &str, ports: &str) -> Vec<Self> {
        let protocol = protocol.to_ascii_lowercase();
        let named = PROTOCOLS.iter().find(|(name, _)| *name == protocol).map(|(_, number)| *number);
        let number = named.or(protocol.parse::<u8>().ok().map(u128::from));
        let (first, last) = ports.split_once(['-', ':']).unwrap_or((ports, ports));
        let port = |digits: &str| digits.trim().parse::<u16>().ok().map(u128::from);
        let ports = port(first).zip(port(last)).filter(|(first, last)| first <= last && *last > 0);
        let of = |number: u128| {
            let has_ports = matches!(number, 6 | 17 | 132);
            let (first, last) = ports.filter(|_| has_ports).unwrap_or((0, PORTS - 1));
            // Port 0 cannot be used, so `1-65535` is all of them.
            let first = if (first, last) == (1, PORTS - 1) { 0 } else { first };
            Self(Range { first: number * PORTS + first, last: number * PORTS + last })
        };
        match number {
            Some(number) => vec![of(number)],
            // AWS ignores the ports of a rule for all protocols.
            None if ports.is_none() || protocol == "-1" || protocol == "all" => vec![Self::ALL],
            None => vec![of(6), of(17)],
        }
    }

    /// Whether the range is only for HTTP, HTTPS or pings.
    pub fn is_web(self) -> bool {
        let Range { first, last } = self.0;
        let is_icmp = first / PORTS == last / PORTS && matches!(first / PORTS, 1 | 58);
        is_icmp || first == last && matches!(first % PORTS, 80 | 443)
    }

    pub fn has_several_protocols(self) -> bool {
        self.0.first / PORTS != self.0.last / PORTS
    }
}

impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = self.0.first / PORTS;
        let name = PROTOCOLS.iter().find(|(_, each)| *each == number);
        let name =
            name.map_or_else(|| format!("protocol {number}"), |(name, _)| (*name).to_owned());
        match (self.0.first % PORTS, self.0.last % PORTS) {
            _ if self.has_several_protocols() => f.write_str("all traffic"),
            (0, 65535) => write!(f, "all {name}"),
            (first, last) if first == last => write!(f, "{name} {first}"),
            (first, last) => write!(f, "{name} {first}-{last}"),
        }
    }
}
