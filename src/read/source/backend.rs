//! Tells whether a configuration runs in HCP Terraform, where the plan stays too.

use std::fs;
use std::path::Path;

use hcl_edit::structure::Block;
use serde_json::Value as Json;

use super::folder;
use crate::plan::Engine;

/// Whether the root module in `root` has a `cloud` block or the backend `remote`, in its source or
/// as `init` has recorded it.
pub fn has_remote_backend(root: &Path) -> bool {
    let recorded = fs::read(folder::data_dir(root).join("terraform.tfstate")).unwrap_or_default();
    let recorded: Json = serde_json::from_slice(&recorded).unwrap_or_default();
    match recorded["backend"]["type"].as_str() {
        Some(kind) => matches!(kind, "cloud" | "remote"),
        None => {
            let files = folder::files(root, Engine::OpenTofu).unwrap_or_default();
            files.values().any(|text| declares_remote_backend(text))
        }
    }
}

fn declares_remote_backend(text: &str) -> bool {
    let is_remote = |block: &Block| {
        block.has_ident("cloud") || block.has_ident("backend") && block.has_labels(&["remote"])
    };
    (text.contains("cloud") || text.contains("remote"))
        && hcl_edit::parser::parse_body(text).is_ok_and(|body| {
            body.get_blocks("terraform").any(|settings| settings.body.blocks().any(is_remote))
        })
}
