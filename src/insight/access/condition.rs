//! A condition under which a statement holds.
//!
//! The operators and keys are those of "IAM JSON policy elements: Condition operators" and "AWS
//! global condition context keys" in the IAM User Guide.

use std::fmt;

use super::names::covers;
use super::ranges::Addresses;

/// The keys that say who calls, or from where. Any other key leaves a statement open to anyone.
const CALLER_KEYS: &[&str] = &[
    "aws:principalaccount",
    "aws:principalarn",
    "aws:principalorgid",
    "aws:principalorgpaths",
    "aws:principalservicename",
    "aws:sourceaccount",
    "aws:sourcearn",
    "aws:sourceip",
    "aws:sourceorgid",
    "aws:sourceorgpaths",
    "aws:sourceowner",
    "aws:sourcevpc",
    "aws:sourcevpcarn",
    "aws:sourcevpce",
    "aws:userid",
    "aws:vpceaccount",
    "aws:vpceorgid",
    "elasticfilesystem:accessedviamounttarget",
    "kms:calleraccount",
    "s3:dataaccesspointaccount",
    "s3:dataaccesspointarn",
    "vpc-lattice-svcs:sourcevpc",
];

/// The words of a token's subject that every customer of its issuer shares.
const SHARED_WORDS: &[&str] = &[
    "repo",
    "ref",
    "refs",
    "heads",
    "main",
    "master",
    "project_path",
    "organization",
    "system",
    "serviceaccount",
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Condition {
    /// An operator of IAM, such as `StringLike`. Empty for the conditions of other systems.
    pub operator: String,
    pub key: String,
    pub values: Vec<String>,
}

impl Condition {
    /// Whether every request that meets `other` meets this too.
    pub fn follows_from(&self, other: &Self) -> bool {
        let is_comparable = self.key.eq_ignore_ascii_case(&other.key)
            && self.kind() == other.kind()
            && self.is_negated() == other.is_negated()
            && (self.passes_without_key() || !other.passes_without_key());
        let (wide, narrow) = if self.is_negated() { (other, self) } else { (self, other) };
        let is_looser = |value: &String| {
            narrow.has_wildcards() && !wide.has_wildcards() && value.contains(['*', '?'])
                || narrow.operator.contains("IgnoreCase") && !wide.operator.contains("IgnoreCase")
        };
        is_comparable && narrow.values.iter().all(|value| wide.accepts(value) && !is_looser(value))
    }

    /// Whether only certain callers meet the condition.
    pub fn admits_few(&self) -> bool {
        !self.is_negated() && !self.passes_without_key() && self.names_callers()
    }

    /// Whether all but certain callers meet the condition, as in a Deny that guards an Allow.
    pub fn spares_few(&self) -> bool {
        self.is_negated() && self.names_callers()
    }

    /// Whether the condition ties the token of an identity provider to certain subjects.
    pub fn names_subjects(&self) -> bool {
        let (issuer, claim) = self.key.rsplit_once(':').unwrap_or_default();
        // The audience of these is the customer's own. That of others is the same for all.
        let is_own_audience = ["cognito-identity", "accounts.google", "graph.facebook"]
            .iter()
            .any(|name| issuer.starts_with(name));
        let is_specific = |value: &String| {
            let start = if self.has_wildcards() { value.split(['*', '?']).next() } else { None };
            let mut words = start.unwrap_or(value).split([':', '/']);
            words.any(|word| !word.is_empty() && !SHARED_WORDS.contains(&word))
        };
        let says_who = match claim {
            "aud" => is_own_audience,
            "amr" | "iss" | "ref" | "environment" => false,
            _ => issuer != "aws" && issuer != "sts",
        };
        says_who && !self.is_negated() && self.values.iter().all(is_specific)
    }

    pub fn is_about_callers(&self) -> bool {
        let key = self.key.to_ascii_lowercase();
        CALLER_KEYS.contains(&key.as_str())
    }

    fn names_callers(&self) -> bool {
        let is_specific = |value: &String| match Addresses::parse(value) {
            Some(addresses) => !addresses.is_internet(),
            None if !self.has_wildcards() => self.operator != "Bool" || value == "true",
            // An ARN needs an account, or for a bucket, which has none, the start of a name.
            None => match value.splitn(6, ':').collect::<Vec<_>>()[..] {
                [_, _, _, _, "", name] => !name.starts_with('*'),
                [_, _, _, _, account, ..] => !account.starts_with('*'),
                _ => !value.starts_with('*') && !value.starts_with("arn:") && value != "o-*",
            },
        };
        self.operator != "Null" && self.is_about_callers() && self.values.iter().all(is_specific)
    }

    fn accepts(&self, value: &str) -> bool {
        self.values.iter().any(|own| match Addresses::parse(own).zip(Addresses::parse(value)) {
            Some((own, addresses)) => own.0.contains(addresses.0),
            None if self.has_wildcards() => covers(own, value),
            None => own == value,
        })
    }

    /// The operator without the words that only say how its values are matched.
    fn kind(&self) -> String {
        let words = ["String", "Arn", "Not", "Equals", "Like", "IgnoreCase", "IfExists"];
        let operator = self.operator.rsplit(':').next().unwrap_or_default().to_owned();
        words.iter().fold(operator, |rest, word| rest.replace(word, ""))
    }

    fn has_wildcards(&self) -> bool {
        self.operator.is_empty() || self.operator.contains("Like") || self.operator.contains("Arn")
    }

    fn is_negated(&self) -> bool {
        self.operator.contains("Not")
    }

    fn passes_without_key(&self) -> bool {
        self.operator.ends_with("IfExists") || self.operator.starts_with("ForAllValues")
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let operator = if self.operator.is_empty() { "=" } else { &self.operator };
        let values = self.values.iter().map(|value| if value.is_empty() { "\"\"" } else { value });
        write!(f, "{} {operator} {}", self.key, Vec::from_iter(values).join(", "))
    }
}
