//! The reasons why an input cannot be read. Each message names the cause and the remedy. None
//! quotes the input, which may hold secrets.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error(
        "the input is empty. If terraform or tofu failed, its errors went to stderr: \
         add `2>&1` before `| tfsift`"
    )]
    Empty,
    #[error("the input is larger than the limit of 1 GiB. Plan a smaller part at a time")]
    TooLarge,
    #[error(
        "this is not a Terraform or OpenTofu plan. \
         Give the output of `terraform plan` or of `terraform show -json PLANFILE`"
    )]
    NotAPlan,
    #[error(
        "this is a state, not a plan. \
         Run `terraform plan -out=tfplan`, then `terraform show -json tfplan`"
    )]
    State,
    #[error("this is compressed. Unpack it first with gzip, xz or zstd")]
    Compressed,
    #[error(
        "this is encrypted, and `tofu show -json PLANFILE` cannot read it here. \
         Run tfsift where it was planned, with any -var-file for the key after `--`"
    )]
    Encrypted,
    #[error(
        "this is only the bookmark of a remote run, whose plan is in HCP Terraform. \
         Where it was planned, run `terraform show -json PLANFILE | tfsift`"
    )]
    Bookmark,
    #[error(
        "the saved plan is cut off or damaged, or this zip file is not a plan. \
         Make it again with `terraform plan -out=FILE`"
    )]
    BadSavedPlan,
    #[error(
        "the input ends before terraform or tofu printed a plan. \
         If it failed, its errors went to stderr: add `2>&1` before `| tfsift`"
    )]
    EndsEarly,
    #[error(
        "the folder holds no plan. \
         Make some with `terragrunt run --all --json-out-dir FOLDER -- plan`"
    )]
    EmptyFolder,
    #[error(
        "this names no units, or is damaged. \
         Give the file of `terragrunt run --all --report-file`, or one name a line"
    )]
    NoUnits,
    #[error("plan format {0} is newer than this tfsift reads. Upgrade tfsift, or give it the text")]
    NewerFormat(String),
    #[error("the plan JSON is cut off at line {line}, column {column}. Save or copy all of it")]
    CutJson { line: usize, column: usize },
    #[error(
        "the JSON is damaged or is not a plan, at line {line}, column {column}. \
         Make it again with `terraform show -json PLANFILE`"
    )]
    BadJson { line: usize, column: usize },
}

impl From<serde_json::Error> for ReadError {
    fn from(error: serde_json::Error) -> Self {
        let (line, column) = (error.line(), error.column());
        if error.is_eof() { Self::CutJson { line, column } } else { Self::BadJson { line, column } }
    }
}
