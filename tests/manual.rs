//! The manual stays true to the program. The tables of keys and queries are tested beside their code.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let manual = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    manual.chain(["README.md", "ARCHITECTURE.md"].map(|name| root().join(name))).collect()
}

/// As GitHub makes them of the headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|c| c.is_alphanumeric() || *c == '-').collect()
    };
    fs::read_to_string(page)
        .unwrap()
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(anchor)
        .collect()
}

#[test]
fn every_link_leads_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists()
                && (anchor.is_empty() || anchors(&target).iter().any(|own| own == anchor));
            assert!(is_there || file.starts_with("https://"), "{}: {dest_url}", page.display());
        }
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    for page in pages().iter().filter(|page| !page.ends_with("README.md")) {
        let link = format!("{}) |", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "{link}");
    }
}

#[test]
fn every_option_is_described() {
    let page = include_str!("../docs/commands.md");
    for command in ["apply", "show", "targets", "mark", "check"] {
        let help = common::run(&[command, "-h"]).stdout;
        let options =
            help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
        for option in options {
            let is_row = |start: &str| page.contains(&format!("\n| `{start}--{option}"));
            assert!(is_row("") || is_row(&format!("{command} ")), "{command} --{option}");
        }
    }
}
