//! Functions of IPv4 addresses.

use std::net::Ipv4Addr;

use super::{made, number, text};
use crate::eval::expression::{Evaluated, Stop};
use crate::eval::{Data, Traced};

/// The result of the function `name`. `None` if it is not one of these.
pub fn call(name: &str, args: &[Traced]) -> Option<Evaluated> {
    let result = match (name, args) {
        ("cidrsubnet", [prefix, bits, at]) => subnet(prefix, bits, at),
        ("cidrhost", [prefix, at]) => host(prefix, at),
        _ => return None,
    };
    Some(result.map(|address| made(Data::Text(address.into()), args)))
}

/// A block of addresses, such as `10.0.0.0/16`.
struct Network {
    first: u64,
    /// The number of bits that are not in the prefix.
    host_bits: u32,
}

impl Network {
    fn parse(prefix: &Traced) -> Result<Self, Stop> {
        let parse = |text: &str| {
            let (address, length) = text.split_once('/')?;
            let host_bits = Ipv4Addr::BITS.checked_sub(length.parse().ok()?)?;
            let address = u64::from(address.parse::<Ipv4Addr>().ok()?.to_bits());
            Some(Self { first: address >> host_bits << host_bits, host_bits })
        };
        parse(&text(prefix)?).ok_or(Stop::Unknown)
    }

    /// The first address of the part number `at`, if each part has `bits` bits for hosts.
    fn part(&self, bits: u32, at: f64) -> Result<Ipv4Addr, Stop> {
        let count = (1u64 << (self.host_bits - bits)) as f64;
        let at =
            Some(if at < 0.0 { count + at } else { at }).filter(|at| (0.0..count).contains(at));
        Ok(Ipv4Addr::from_bits((self.first + ((at.ok_or(Stop::Unknown)? as u64) << bits)) as u32))
    }
}

fn subnet(prefix: &Traced, new_bits: &Traced, at: &Traced) -> Result<String, Stop> {
    let network = Network::parse(prefix)?;
    let bits = network.host_bits.checked_sub(number(new_bits)? as u32).ok_or(Stop::Unknown)?;
    Ok(format!("{}/{}", network.part(bits, number(at)?)?, Ipv4Addr::BITS - bits))
}

fn host(prefix: &Traced, at: &Traced) -> Result<String, Stop> {
    Ok(Network::parse(prefix)?.part(0, number(at)?)?.to_string())
}
