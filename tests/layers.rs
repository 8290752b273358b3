//! Imports run one way: down the table in `src/lib.rs`. Few modules can read secrets.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

#[test]
fn a_module_uses_only_those_listed_before_it() {
    let source = source();
    let map = fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers: Vec<_> =
        map.lines().filter_map(|row| row.strip_prefix("//! | `")?.split('`').next()).collect();
    let import = Regex::new(r"crate::(\w*)").unwrap();
    for (rank, layer) in layers.iter().enumerate() {
        let is_in_layer = |file: &PathBuf| file.with_extension("").starts_with(source.join(layer));
        for file in shipped_files().filter(is_in_layer) {
            for used in import.captures_iter(&shipped_code(&file)) {
                assert!(
                    layers[..=rank].contains(&&used[1]),
                    "{} uses {}",
                    file.display(),
                    &used[0]
                );
            }
        }
    }
    for entry in fs::read_dir(source).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(layers.contains(&name) || ["lib", "main", "testing"].contains(&name), "{name}");
    }
}

#[test]
fn only_a_few_modules_can_read_unmasked_content() {
    let allowed = ["plan", "read", "diff", "cause", "review", "tui/components/diff_renderer.rs"];
    for file in shipped_files() {
        let is_allowed = allowed.iter().any(|path| file.starts_with(source().join(path)));
        assert!(is_allowed || !shipped_code(&file).contains("expose"), "{}", file.display());
    }
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The Rust files below `src`, without those that hold only tests.
fn shipped_files() -> impl Iterator<Item = PathBuf> {
    let files = WalkDir::new(source()).into_iter().flatten().map(|entry| entry.into_path());
    files.filter(|file| file.extension().is_some_and(|ext| ext == "rs") && !is_test(file))
}

fn shipped_code(file: &Path) -> String {
    fs::read_to_string(file).unwrap().split("#[cfg(test)]").next().unwrap().to_owned()
}

fn is_test(file: &Path) -> bool {
    file.ends_with("tests.rs") || file.parent().is_some_and(|folder| folder.ends_with("tests"))
}
