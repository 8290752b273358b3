//! Imports run one way: down the table in `src/lib.rs`.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

#[test]
fn a_module_uses_only_those_listed_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let map = fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers: Vec<_> =
        map.lines().filter_map(|row| row.strip_prefix("//! | `")?.split('`').next()).collect();
    let import = Regex::new(r"crate::(\w*)").unwrap();
    for (rank, layer) in layers.iter().enumerate() {
        let folder = WalkDir::new(source.join(layer)).into_iter().flatten();
        let files =
            folder.map(|entry| entry.into_path()).chain([source.join(format!("{layer}.rs"))]);
        for file in files.filter(|file| file.is_file() && !is_test(file)) {
            let text = fs::read_to_string(&file).unwrap();
            let shipped = text.split("#[cfg(test)]").next().unwrap();
            for used in import.captures_iter(shipped) {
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

fn is_test(file: &Path) -> bool {
    file.ends_with("tests.rs") || file.parent().is_some_and(|folder| folder.ends_with("tests"))
}
