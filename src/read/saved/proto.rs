//! The protobuf messages in the `tfplan` member of a saved plan, after Terraform's
//! `internal/plans/planproto/planfile.proto`.
//!
//! Fields that are not declared here are skipped. Enumerations stay numbers, so that a change with
//! an unknown action is still listed.

use std::collections::BTreeMap;

use prost::Message;
use prost::bytes::Bytes;

/// The value of `Plan::format` for which these messages are valid.
pub const FORMAT: u64 = 3;

// Values of `Plan::mode`.
pub const DESTROY_MODE: i32 = 1;
pub const REFRESH_ONLY_MODE: i32 = 2;

/// The values of `CheckInstance::status` for a condition that is false, or has an error.
pub const FAILED_STATUSES: [i32; 2] = [2, 3];

#[derive(Message)]
pub struct Plan {
    #[prost(uint64, tag = "1")]
    pub format: u64,
    #[prost(btree_map = "string, message", tag = "2")]
    pub variables: BTreeMap<String, DynamicValue>,
    #[prost(message, repeated, tag = "3")]
    pub changes: Vec<Resource>,
    #[prost(message, repeated, tag = "4")]
    pub outputs: Vec<Output>,
    #[prost(string, repeated, tag = "5")]
    pub targets: Vec<String>,
    #[prost(string, repeated, tag = "6")]
    pub excludes: Vec<String>,
    #[prost(message, optional, tag = "13")]
    pub backend: Option<Backend>,
    #[prost(string, tag = "14")]
    pub engine_version: String,
    #[prost(int32, tag = "17")]
    pub mode: i32,
    #[prost(message, repeated, tag = "18")]
    pub drift: Vec<Resource>,
    /// Each is an encoded `Check`. They are decoded apart, since old versions stored something else
    /// here.
    #[prost(bytes = "bytes", repeated, tag = "19")]
    pub checks: Vec<Bytes>,
    #[prost(bool, tag = "20")]
    pub errored: bool,
    #[prost(string, tag = "21")]
    pub timestamp: String,
    #[prost(message, repeated, tag = "27")]
    pub deferred: Vec<Deferred>,
    #[prost(message, repeated, tag = "30")]
    pub invocations: Vec<Invocation>,
}

#[derive(Message)]
pub struct Backend {
    #[prost(string, tag = "1")]
    pub kind: String,
    #[prost(message, optional, tag = "2")]
    pub settings: Option<DynamicValue>,
    #[prost(string, tag = "3")]
    pub workspace: String,
}

#[derive(Message)]
pub struct Resource {
    // Before Terraform 1.1 the address came in these six parts.
    #[prost(string, tag = "1")]
    pub module: String,
    #[prost(bool, tag = "2")]
    pub is_data: bool,
    #[prost(string, tag = "3")]
    pub kind: String,
    #[prost(string, tag = "4")]
    pub name: String,
    #[prost(string, optional, tag = "5")]
    pub text_key: Option<String>,
    #[prost(int64, optional, tag = "6")]
    pub number_key: Option<i64>,

    #[prost(string, tag = "7")]
    pub deposed: String,
    #[prost(string, tag = "8")]
    pub provider: String,
    #[prost(message, optional, tag = "9")]
    pub change: Option<Change>,
    #[prost(message, repeated, tag = "11")]
    pub replace_paths: Vec<Path>,
    #[prost(int32, tag = "12")]
    pub reason: i32,
    #[prost(string, tag = "13")]
    pub address: String,
    #[prost(string, tag = "14")]
    pub previous_address: String,
}

#[derive(Message)]
pub struct Change {
    #[prost(int32, tag = "1")]
    pub action: i32,
    #[prost(message, repeated, tag = "2")]
    pub values: Vec<DynamicValue>,
    #[prost(message, repeated, tag = "3")]
    pub sensitive_before: Vec<Path>,
    #[prost(message, repeated, tag = "4")]
    pub sensitive_after: Vec<Path>,
    #[prost(message, optional, tag = "5")]
    pub importing: Option<Importing>,
}

#[derive(Message)]
pub struct Importing {
    #[prost(string, tag = "1")]
    pub id: String,
}

#[derive(Message)]
pub struct Output {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    pub change: Option<Change>,
    #[prost(bool, tag = "3")]
    pub sensitive: bool,
}

#[derive(Message)]
pub struct Deferred {
    #[prost(message, optional, tag = "2")]
    pub resource: Option<Resource>,
}

#[derive(Message)]
pub struct Invocation {
    #[prost(string, tag = "1")]
    pub address: String,
    #[prost(message, optional, tag = "4")]
    pub configuration: Option<DynamicValue>,
    #[prost(message, repeated, tag = "5")]
    pub sensitive: Vec<Path>,
    #[prost(message, optional, tag = "6")]
    pub trigger: Option<Trigger>,
}

#[derive(Message)]
pub struct Trigger {
    #[prost(string, tag = "1")]
    pub resource: String,
    #[prost(int32, tag = "2")]
    pub event: i32,
}

#[derive(Message)]
pub struct Check {
    #[prost(message, repeated, tag = "4")]
    pub instances: Vec<CheckInstance>,
}

#[derive(Message)]
pub struct CheckInstance {
    #[prost(string, tag = "1")]
    pub address: String,
    #[prost(int32, tag = "2")]
    pub status: i32,
    #[prost(string, repeated, tag = "3")]
    pub messages: Vec<String>,
}

/// A value in MessagePack.
#[derive(Clone, PartialEq, Message)]
pub struct DynamicValue {
    #[prost(bytes = "bytes", tag = "1")]
    pub bytes: Bytes,
}

#[derive(Message)]
pub struct Path {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<Step>,
}

#[derive(Message)]
pub struct Step {
    #[prost(string, optional, tag = "1")]
    pub attribute: Option<String>,
    #[prost(message, optional, tag = "2")]
    pub key: Option<DynamicValue>,
}
