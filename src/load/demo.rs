//! The example plan that is built in, with the source that it was made from.

use crate::plan::{ModulePath, ModuleSource, Source, Stack, Unmasked};
use crate::read::{self, ReadError};

const PLAN: &str = include_str!("../../assets/demo-plan.json");

/// A file of the source. The root module's call is empty.
struct DemoFile {
    call: &'static str,
    name: &'static str,
    text: &'static str,
}

#[rustfmt::skip]
const FILES: &[DemoFile] = &[
    DemoFile { call: "", name: "main.tf", text: include_str!("../../assets/demo/main.tf") },
    DemoFile { call: "", name: "provider.tf", text: include_str!("../../assets/demo/provider.tf") },
    DemoFile { call: "bucket", name: "main.tf", text: include_str!("../../assets/demo/modules/bucket/main.tf") },
    DemoFile { call: "network", name: "main.tf", text: include_str!("../../assets/demo/modules/network/main.tf") },
    DemoFile { call: "service", name: "main.tf", text: include_str!("../../assets/demo/modules/service/main.tf") },
];

pub fn stacks() -> Result<Vec<Stack>, ReadError> {
    let mut source = Source::new();
    for DemoFile { call, name, text } in FILES {
        let folder = if call.is_empty() { String::new() } else { format!("modules/{call}") };
        let module = ModuleSource { folder: folder.into(), ..ModuleSource::default() };
        let module = source.entry(ModulePath::from_manifest_key(call)).or_insert(module);
        module.files.insert((*name).to_owned(), (*text).to_owned());
    }
    let with_source = |stack| Stack { source: Some(Unmasked::new(source.clone())), ..stack };
    Ok(read::stacks(PLAN.as_bytes())?.into_iter().map(with_source).collect())
}
