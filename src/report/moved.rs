//! `show --format moved`: the `moved` blocks for the probable renames.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use crate::analysis::Analysis;
use crate::cause;
use crate::escape::visible;
use crate::plan::{Action, ChangeId, StackId};

/// The file of a root module that `append` adds to.
const FILE_NAME: &str = "moved.tf";

/// The blocks for the renames among `ids`, under the name of each stack.
pub fn blocks(analysis: &Analysis, ids: &[ChangeId]) -> String {
    let of_stack = |(stack, _)| {
        let comment =
            analysis.plan.stack_key(stack).map(|name| format!("# In {}\n", visible(&name)));
        let blocks = texts(analysis, stack, ids);
        (!blocks.is_empty()).then(|| comment.unwrap_or_default() + &blocks.join("\n"))
    };
    Vec::from_iter(analysis.plan.stacks().filter_map(of_stack)).join("\n")
}

/// The deletes among `ids` that those blocks do not prevent.
pub fn remaining_deletes(analysis: &Analysis, ids: &[ChangeId]) -> Vec<ChangeId> {
    let is_deleted = |id: &ChangeId| {
        analysis.plan[*id].is_planned() && analysis.plan[*id].action == Action::Delete
    };
    ids.iter()
        .copied()
        .filter(|id| is_deleted(id) && analysis.insights().renames.of(*id).is_none())
        .collect()
}

/// Adds the blocks for all renames in `stack` to a file of its root module, unless that has them.
/// Returns the file and the number of blocks, or `None` if there is no rename.
pub fn append(analysis: &Analysis, stack: StackId) -> io::Result<Option<(PathBuf, usize)>> {
    let blocks = texts(analysis, stack, &Vec::from_iter(analysis.plan.ids()));
    if blocks.is_empty() {
        return Ok(None);
    }
    let path = cause::root_module(&analysis.plan[stack]).join(FILE_NAME);
    let mut file = File::options().append(true).create(true).open(&path)?;
    let mut text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
    let old_length = text.len();
    for block in &blocks {
        if !text.contains(block) {
            text += if text.is_empty() { "" } else { "\n" };
            text += block;
        }
    }
    file.write_all(&text.as_bytes()[old_length..])?;
    Ok(Some((path, blocks.len())))
}

fn texts(analysis: &Analysis, stack: StackId, ids: &[ChangeId]) -> Vec<String> {
    let lines = |block: String| block.lines().map(|line| format!("{}\n", visible(line))).collect();
    analysis.moved_blocks(stack, ids).iter().map(ToString::to_string).map(lines).collect()
}
