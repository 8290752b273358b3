//! Opens the zip file of a saved plan.
//!
//! Its members are `tfplan` (the changes), `tfstate` and `tfstate-prev` (the state after and before
//! the refresh), `tfconfig/` (the source) and the lock file. See Terraform's
//! `internal/plans/planfile/config_snapshot.go` for the layout of the source.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use prost::bytes::Bytes;
use zip::ZipArchive;

use super::state;
use crate::plan::{
    Address, ConfigAndState, Engine, Files, ModulePath, Source, StateDependencies, Value,
};
use crate::read::{self, ReadError, bounded};

/// Enough of a lock file to hold its first line, and of a state to hold its lineage.
const START_LENGTH: u64 = 512;

/// The zip file, in memory. Members are unpacked on request.
#[derive(Clone)]
pub struct Archive {
    zip: ZipArchive<Cursor<Bytes>>,
    /// The data sources in the state, once they are read.
    data_sources: Arc<OnceLock<Vec<(Address, Value)>>>,
}

impl Archive {
    pub fn open(bytes: Bytes) -> Result<Self, ReadError> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|_| ReadError::BadSavedPlan)?;
        // The sizes are added up here because `decompressed_size` gives no answer for a zip with
        // data descriptors, which Terraform writes.
        let sizes = (0..zip.len()).filter_map(|at| Some(zip.by_index_raw(at).ok()?.size()));
        bounded::check_size(sizes.fold(0, u64::saturating_add))?;
        let archive = Self { zip, data_sources: Arc::default() };
        // Nothing can be shown without the state's secrets, and the state takes as long to unpack
        // as the plan, so both are done at once.
        let background = archive.clone();
        rayon::spawn(move || _ = background.cached_data_sources());
        Ok(archive)
    }

    /// Unpacks the file called `name`.
    pub fn member(&self, name: &str) -> Result<Vec<u8>, ReadError> {
        let mut zip = self.zip.clone();
        let member = zip.by_name(name).map_err(|_| ReadError::BadSavedPlan)?;
        let size = member.size();
        // `open` checked only the declared sizes. One more byte is read to catch a member that is
        // longer.
        let bytes = bounded::read_bytes(member.take(size + 1), size).ok();
        bytes.filter(|bytes| bytes.len() as u64 == size).ok_or(ReadError::BadSavedPlan)
    }

    /// The program that made the plan, which the first line of the lock file names.
    pub fn engine(&self) -> Engine {
        Engine::from_lock_file(&self.start_of(".terraform.lock.hcl").unwrap_or_default())
    }

    /// The lineage of the state, which is found without parsing the state.
    pub fn lineage(&self) -> Option<String> {
        let start = self.start_of("tfstate")?;
        let lineage = start.split_once("\"lineage\":")?.1.split('"').nth(1)?;
        (!lineage.is_empty()).then(|| lineage.to_owned())
    }

    /// The files of the modules that are `wanted`.
    pub fn modules(&self, wanted: fn(&ModulePath) -> bool) -> Option<Source> {
        let mut source = Source::new();
        for name in self.zip.file_names().filter_map(Result::ok) {
            // A source file is stored as `tfconfig/m-KEY/FILE`. The root module's key is empty.
            let source_file =
                name.strip_prefix("tfconfig/m-").and_then(|rest| rest.split_once('/'));
            let source_file =
                source_file.map(|(key, file)| (ModulePath::from_manifest_key(key), file));
            if let Some((path, file)) = source_file.filter(|(path, _)| wanted(path)) {
                let text = read::source::decode_text(&self.member(&name).ok()?);
                source.entry(path).or_default().files.insert(file.to_owned(), text);
            }
        }
        Some(source)
    }

    fn cached_data_sources(&self) -> &[(Address, Value)] {
        self.data_sources.get_or_init(|| self.objects("tfstate", /* with_managed */ false))
    }

    /// The objects in the state that is the member called `name`.
    fn objects(&self, name: &str, with_managed: bool) -> Vec<(Address, Value)> {
        state::objects(&self.member(name).unwrap_or_default(), with_managed).unwrap_or_default()
    }

    /// The first `START_LENGTH` bytes of the member called `name`.
    fn start_of(&self, name: &str) -> Option<String> {
        let mut start = Vec::new();
        self.zip.clone().by_name(name).ok()?.take(START_LENGTH).read_to_end(&mut start).ok()?;
        Some(String::from_utf8_lossy(&start).into_owned())
    }
}

impl ConfigAndState for Archive {
    fn source(&self) -> Option<Source> {
        let mut source = self.modules(|_| true)?;
        // A module without files has no member, so only the manifest shows that it exists.
        let manifest: serde_json::Value =
            serde_json::from_slice(&self.member("tfconfig/modules.json").ok()?).ok()?;
        for module in manifest.as_array()? {
            let path = ModulePath::from_manifest_key(module["Key"].as_str().unwrap_or_default());
            let folder = Path::new(module["Dir"].as_str().unwrap_or_default());
            source.entry(path).or_default().folder = read::source::clean_path(folder);
        }
        Some(source)
    }

    fn root_files(&self) -> Option<Files> {
        Some(self.modules(ModulePath::is_root)?.remove(ModulePath::ROOT)?.files)
    }

    fn state_secrets(&self, with_managed: bool) -> Vec<Value> {
        let objects =
            if with_managed { self.objects("tfstate", with_managed) } else { self.data_sources() };
        objects.into_iter().map(|(_, value)| value).collect()
    }

    fn data_sources(&self) -> Vec<(Address, Value)> {
        self.cached_data_sources().to_vec()
    }

    fn previous_data_sources(&self) -> Option<Vec<(Address, Value)>> {
        Some(self.objects("tfstate-prev", /* with_managed */ false))
    }

    fn dependencies(&self) -> Option<StateDependencies> {
        state::dependencies(&self.member("tfstate").ok()?)
    }

    fn previous_dependencies(&self) -> Option<StateDependencies> {
        state::dependencies(&self.member("tfstate-prev").ok()?)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    #[test]
    fn the_size_limit_holds_for_a_zip_with_data_descriptors() {
        let mut zip = ZipWriter::new_stream(Vec::new());
        zip.start_file("tfplan", SimpleFileOptions::default()).unwrap();
        zip.write_all(b"plan").unwrap();
        let mut bytes = zip.finish().unwrap().into_inner();
        assert!(Archive::open(bytes.clone().into()).is_ok());

        // A member's size stands 24 bytes into its entry of the central directory.
        let size = memchr::memmem::find(&bytes, b"PK\x01\x02").unwrap() + 24;
        bytes[size..size + 4].copy_from_slice(&(u32::MAX - 1).to_le_bytes());
        assert!(matches!(Archive::open(bytes.into()), Err(ReadError::TooLarge)));
    }
}
