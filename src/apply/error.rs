//! The reasons why `tfsift apply` cannot begin.

use std::io;

use crate::load::LoadError;

/// Why nothing was run. Each message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(
        "{0} is not a saved plan, so it cannot be applied. \
         Give the file of `plan -out`, or no plan at all, and tfsift makes one"
    )]
    NotSaved(String),
    #[error(
        "there is no configuration in {0}. \
         Run tfsift where you would run terraform, or name that folder with --source"
    )]
    NoConfiguration(String),
    #[error(
        "the plan was not made with {0}, and no option changes a saved plan. Leave out one of the two"
    )]
    NotPlannedWith(&'static str),
    #[error("the plan is for the workspace {0}. Select that first, or set TF_WORKSPACE")]
    OtherWorkspace(String),
    #[error(
        "this configuration has a cloud block or the backend \"remote\", whose runs cannot save a \
         plan on this machine. If the workspace executes locally, run `plan -out=FILE` and then \
         `tfsift apply FILE`. Otherwise pipe `plan` into tfsift, and export the targets"
    )]
    RemoteBackend,
    #[error("neither terraform nor tofu is on PATH. Name the program with --engine")]
    NoEngine,
    #[error("{0} is not a program that can be run here. Name terraform or tofu with --engine")]
    EngineNotFound(String),
    #[error("{0}. Say which program to run with --engine, or with `engine` in the config file")]
    WhichEngine(&'static str),
    #[error("terragrunt 1.0 or later has to list the units, and could not: {0}")]
    Terragrunt(io::Error),
    #[error("there is no place for the log: {0}")]
    Log(io::Error),
}
