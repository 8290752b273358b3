//! A hash for comparing within one run. It must not be stored.

use std::hash::{DefaultHasher, Hash, Hasher};

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
