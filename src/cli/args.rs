//! The command line, as clap parses it. The doc comments on arguments are the text of `--help`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, ValueHint};

use super::examples;
use crate::analysis::GroupBy;
use crate::escape::visible;
use crate::read;
use crate::targeting::{ExportFormat, PlanOptions, Shell, Strategy, Target};

pub const APPLY: &str = "apply";

const FOOTER: &str = "\
`tfsift COMMAND --help` has examples of each command. In the explorer, ? lists the keys and queries.
PLAN_OPTIONS are options of `terraform plan`, such as -var-file, for `apply` or the exported command.
Exit codes: 0 done; 1 a check or an apply failed, or nothing to do; 2 wrong usage or bad input.";

/// Review a Terraform or OpenTofu plan, and apply or export the approved part
///
/// Without a command it opens the explorer.
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = format!("{}\n\n{FOOTER}", examples::help(None)))]
#[command(override_usage = "tfsift [OPTIONS] [PLAN]... [-- PLAN_OPTIONS...]\n       \
                      tfsift <COMMAND> [OPTIONS] [PLAN]... [-- PLAN_OPTIONS...]")]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub plans: PlanArgs,
    #[command(flatten)]
    pub export: ExportArgs,
    #[command(flatten)]
    pub global: GlobalArgs,
}

impl Args {
    /// Parses the process's arguments. The words after `--` are plan options if the first begins
    /// with `-` and names no file. Otherwise they are plans.
    pub fn from_env() -> Result<Self, clap::Error> {
        let mut words: Vec<_> = env::args_os().collect();
        let mut command = Self::command();
        if names_plan_called_apply(&words) {
            command = command.mut_subcommand(APPLY, |apply| apply.name("").hide(true));
        }
        let mut options = Vec::new();
        if let Some(at) = words.iter().position(|word| word == "--")
            && let Some(first) = words.get(at + 1).filter(|first| *first != "-")
            && first.as_encoded_bytes().starts_with(b"-")
            && !Path::new(first).exists()
        {
            options
                .extend(words.drain(at..).skip(1).map(|word| word.to_string_lossy().into_owned()));
        }
        let matches =
            command.try_get_matches_from(&words).map_err(|error| with_tip(error, &words))?;
        let mut args = Self::from_arg_matches(&matches)?;
        args.global.plan_options = PlanOptions(options);
        Ok(args)
    }
}

/// Whether the word `apply` is the name of a plan in the working directory, and not the command.
/// Scripts that opened such a plan before the command existed must not begin to apply.
fn names_plan_called_apply(words: &[OsString]) -> bool {
    let is_of_command = |word: &OsString| {
        let name = word.to_string_lossy();
        matches!(name.split('=').next(), Some("--" | "--yes" | "--engine"))
    };
    words.iter().any(|word| word == APPLY)
        && !words.iter().any(is_of_command)
        && read::stacks_from_path(Path::new(APPLY), &[]).is_ok()
}

/// A better error for one of Terraform's options that is given to `tfsift apply` without `--`.
fn with_tip(error: clap::Error, words: &[OsString]) -> clap::Error {
    let after_apply =
        words.iter().skip_while(|word| *word != APPLY).filter_map(|word| word.to_str());
    let mut options = after_apply
        .filter(|word| word.len() > 2 && word.starts_with('-') && !word.starts_with("--"));
    let tip = match options.next().filter(|_| error.kind() == ErrorKind::UnknownArgument) {
        None => return error,
        Some("-auto-approve") => {
            "tfsift has no -auto-approve. --yes applies what is already approved".to_owned()
        }
        Some(option) => {
            let name = option.split('=').next().unwrap_or_default();
            format!("Terraform's options go after --, as in `tfsift apply -- {} …`", visible(name))
        }
    };
    clap::Error::raw(ErrorKind::UnknownArgument, tip + "\n")
}

#[derive(Subcommand)]
pub enum Command {
    /// Plan, review, and apply what is approved: in place of `terraform apply`
    #[command(after_help = examples::help(Some("apply")))]
    #[command(override_usage = "tfsift apply [OPTIONS] [PLAN] [-- PLAN_OPTIONS...]")]
    Apply(ApplyArgs),
    /// Print the tree of changes with their diffs
    #[command(after_help = examples::help(Some("show")))]
    Show(ShowArgs),
    /// Print the targets for the approved changes, or for those that --filter matches
    #[command(override_usage = "tfsift targets [OPTIONS] [PLAN]... [-- PLAN_OPTIONS...]")]
    #[command(after_help = examples::help(Some("targets")))]
    Targets(TargetsArgs),
    /// Approve, reject or clear the changes that --filter matches, or record an apply
    #[command(after_help = examples::help(Some("mark")))]
    Mark(MarkArgs),
    /// Succeed only if every change is approved as it now stands, or with --deny if none matches
    #[command(after_help = examples::help(Some("check")))]
    Check(CheckArgs),
    /// Print completions for a shell
    #[command(after_help = examples::help(Some("completions")))]
    Completions {
        /// The shell that is to load them
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = examples::help(Some("man")))]
    Man,
}

#[derive(clap::Args)]
pub struct ApplyArgs {
    /// A saved plan, or a folder of them [default: a new plan]
    pub plan: Option<PathBuf>,
    /// Apply what is already approved, without a terminal
    #[arg(long)]
    pub yes: bool,
    /// The terraform or tofu to run [default: the one that made the plan or the lock file]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub engine: Option<String>,
}

#[derive(clap::Args)]
pub struct TargetsArgs {
    #[command(flatten)]
    pub plans: PlanArgs,
    /// Take this target as it is, and say what it will plan
    #[arg(long = "target", value_name = "ADDRESS")]
    #[arg(conflicts_with_all = ["filter", "exclude", "widen", "trim"])]
    pub targets: Vec<Target>,
    #[command(flatten)]
    pub export: ExportArgs,
}

#[derive(clap::Args)]
pub struct MarkArgs {
    /// What to do with the changes
    pub decision: MarkVerb,
    #[command(flatten)]
    pub plans: PlanArgs,
    /// A note to keep with the marks
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
    /// For `applied`: the whole plan that was reviewed, to clear the rejections that it no longer has
    #[arg(long, value_name = "PLAN")]
    pub against: Option<PathBuf>,
    /// For `applied`: copy the output of `apply` from stdin, and spend only what it reports
    #[arg(long, requires = "paths")]
    pub piped: bool,
}

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub plans: PlanArgs,
    /// The plan that was reviewed: secrets, variables, source and backend must be the same too
    #[arg(long, value_name = "PLAN")]
    pub against: Option<PathBuf>,
    /// Fail if any change matches, instead of asking for approval
    #[arg(long, value_name = "QUERY")]
    pub deny: Vec<String>,
    /// Fail unless the reviewed plan's SHA-256 begins with these 16 digits
    #[arg(long, value_name = "HEX")]
    pub digest: Option<String>,
    /// Copy the output of `plan` from stdin, and fail if it failed or used mock outputs
    #[arg(long, requires = "paths")]
    pub piped: bool,
}

#[derive(clap::Args, Default)]
pub struct PlanArgs {
    /// A saved plan, plan JSON, plan text, a log, or a folder of these [default: stdin]
    #[arg(value_name = "PLAN")]
    pub paths: Vec<PathBuf>,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Common options")]
pub struct GlobalArgs {
    /// Use the example plan that is built in
    #[arg(long, global = true)]
    pub demo: bool,
    /// Keep the changes that match, such as 'action:destroy !module:network'
    #[arg(long, global = true, value_name = "QUERY")]
    pub filter: Option<String>,
    /// Keep marks in this file, instead of in your state folder
    #[arg(long, global = true, value_name = "FILE")]
    pub review: Option<PathBuf>,
    /// The folder of the .tf files that were planned: for causes and dependencies, and to run in
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub source: Option<PathBuf>,
    /// Show what is new, different or gone since this older plan
    #[arg(long, global = true, value_name = "PLAN")]
    pub since: Option<PathBuf>,
    /// Find causes among the edits since this git revision, such as origin/main. is:mine matches them
    #[arg(long, global = true, value_name = "REF")]
    pub base: Option<String>,
    /// Flag each unit that this file lists and that has no plan: Terragrunt's run report, or a name a line
    #[arg(long, global = true, value_name = "FILE")]
    pub expect: Option<PathBuf>,
    /// How to group the changes
    #[arg(long, global = true)]
    pub view: Option<GroupBy>,
    /// Read this config file, instead of your own tfsift/config.toml
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Keep only these stacks (repeat it, or use *), or name a plan that has no name
    #[arg(long, global = true, value_name = "NAME")]
    pub stack: Vec<String>,
    /// When to use colour. NO_COLOR is honoured
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    #[arg(skip)]
    pub plan_options: PlanOptions,
}

#[derive(clap::Args, Default)]
pub struct ShowArgs {
    #[command(flatten)]
    pub plans: PlanArgs,
    /// How to print it
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    /// Leave the diffs out
    #[arg(long)]
    pub summary: bool,
    /// Show unchanged attributes too
    #[arg(long, conflicts_with = "summary")]
    pub unchanged: bool,
    /// For Markdown: drop the least important detail until it fits
    #[arg(long, value_name = "N")]
    pub max_bytes: Option<usize>,
    /// For Markdown: the title, which is also in the marker by which a bot finds its comment
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// For Markdown: a link to the full plan or to the CI job
    #[arg(long, value_name = "URL")]
    pub link: Option<String>,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Options of the export")]
pub struct ExportArgs {
    /// How to print the export [default: command on a terminal, otherwise args]
    #[arg(long)]
    pub format: Option<ExportFormat>,
    /// Whose quoting to use
    #[arg(long, value_enum, default_value_t)]
    pub shell: Shell,
    /// Export OpenTofu's -exclude for the rejected changes
    #[arg(long)]
    pub exclude: bool,
    /// Also target the other instances of a resource, if a target needs them and -target would drop them
    #[arg(long)]
    pub widen: bool,
    /// Leave out the chosen changes that need one that was not chosen
    #[arg(long, conflicts_with_all = ["exclude", "widen"])]
    pub trim: bool,
    /// Export even what pulls in a rejected change, or is too long for xargs
    #[arg(long)]
    pub force: bool,
}

impl ExportArgs {
    pub fn strategy(&self) -> Strategy {
        match self {
            Self { exclude: true, .. } => Strategy::Exclude,
            Self { widen: true, .. } => Strategy::Widen,
            Self { trim: true, .. } => Strategy::Trim,
            _ => Strategy::Target,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum MarkVerb {
    /// They may be applied
    Approve,
    /// They must not be applied
    Reject,
    /// Forget their verdict and notes
    Clear,
    /// The plan has been applied: spend its approvals
    Applied,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum ReportFormat {
    /// The tree
    #[default]
    Text,
    /// For a pull request
    Markdown,
    /// For scripts
    Json,
    /// The moved blocks for probable renames
    Moved,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

impl ColorChoice {
    /// Whether to use colour. `on_terminal` is whether the output goes to a terminal.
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
