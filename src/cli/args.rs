//! The command line.

use std::env;
use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use crate::targeting::Format;

const EXAMPLES: &str = "\
Examples:
  tfsift --demo
  terraform plan 2>&1 | tfsift
  terraform show -json full.tfplan | tfsift | xargs -r terraform plan -out=reviewed.tfplan
  tfsift show plan.json --filter action:destroy";

/// Review a Terraform or OpenTofu plan, and export the approved part as -target arguments
///
/// Without a command it opens the explorer.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub plans: Plans,
    #[command(flatten)]
    pub export: ExportArgs,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the tree of changes with their diffs
    Show {
        #[command(flatten)]
        plans: Plans,
        #[command(flatten)]
        report: ReportArgs,
    },
    /// Print the targets for the changes that --filter matches
    Targets {
        #[command(flatten)]
        plans: Plans,
        #[command(flatten)]
        export: ExportArgs,
    },
}

#[derive(clap::Args)]
pub struct Plans {
    /// A saved plan, plan JSON, plan text, a log, or a folder of these. Without one, or with -, stdin is read
    #[arg(value_name = "PLAN")]
    pub paths: Vec<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Shared {
    /// Use the example plan that is built in
    #[arg(long, global = true)]
    pub demo: bool,
    /// Keep the changes that match, such as 'action:destroy !module:network'
    #[arg(long, global = true, value_name = "QUERY")]
    pub filter: Option<String>,
    /// Keep this stack alone, or give this name to a plan that has none
    #[arg(long, global = true, value_name = "NAME")]
    pub stack: Option<String>,
    /// When to use colour. NO_COLOR is honoured
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: When,
}

#[derive(clap::Args, Default)]
pub struct ReportArgs {
    /// How to print it
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    /// Leave the diffs out
    #[arg(long)]
    pub summary: bool,
    /// Show unchanged attributes too
    #[arg(long, conflicts_with = "summary")]
    pub unchanged: bool,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// How to print the export [default: command on a terminal, otherwise args]
    #[arg(long)]
    pub format: Option<Format>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum When {
    Auto,
    Always,
    Never,
}

impl When {
    pub fn colours(self, on_terminal: bool) -> bool {
        let declined = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || env::var_os("TERM").is_some_and(|term| term == "dumb");
        match self {
            Self::Auto => on_terminal && !declined,
            Self::Always => true,
            Self::Never => false,
        }
    }
}

impl ExportArgs {
    pub fn format(&self, on_terminal: bool) -> Format {
        self.format.unwrap_or(if on_terminal { Format::Command } else { Format::Args })
    }
}
