//! `tfsift man`: the manual page, made from the same tables as `--help` and the explorer's help.

use std::io::{self, Write};

use clap::builder::Resettable;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::cli::args::Args;
use crate::cli::examples::EXAMPLES;
use crate::query;
use crate::tui::TOPICS;

#[rustfmt::skip]
const CLOSING_SECTIONS: &[(&str, &[(&str, &str)])] = &[
    ("EXIT STATUS", &[
        ("0", "Done."),
        ("1", "A check or an apply failed, or there is nothing to apply, to export or to mark."),
        ("2", "Wrong usage, a refused export, or a file that cannot be read."),
    ]),
    ("FILES", &[
        ("~/.config/tfsift/config.toml", "Engine, theme, keys, mouse, view, named filters and risk rules."),
        ("~/.local/state/tfsift/reviews/", "The marks, in one file for each working directory and workspace."),
        ("~/.local/state/tfsift/logs/", "The output of the latest 100 runs of tfsift apply, with secrets masked."),
    ]),
    ("ENVIRONMENT", &[
        ("XDG_CONFIG_HOME, XDG_STATE_HOME", "Take the place of ~/.config and ~/.local/state."),
        ("APPDATA, LOCALAPPDATA", "On Windows, hold the config file, and the marks and logs."),
        ("VISUAL, EDITOR", "The editor that the explorer opens."),
        ("NO_COLOR", "Turns colour off."),
        ("LC_ALL, LC_CTYPE, LANG", "Without UTF-8 in the locale, the explorer draws in ASCII."),
        ("TF_WORKSPACE, TF_DATA_DIR", "Select the workspace whose marks are used."),
        ("TG_TF_PATH", "The terraform or tofu that tfsift apply runs under Terragrunt. It goes into the script too, if it names the one that made the plan."),
    ]),
];

pub fn write(out: &mut impl Write) -> io::Result<()> {
    let program = Args::command();
    let page = Man::new(program.clone().disable_help_subcommand(true));
    page.render_title(out)?;
    // A hyphen at the end of a line would read as part of an option.
    Roff::new().control("nh", []).control("ad", ["l"]).to_writer(out)?;
    page.render_name_section(out)?;
    synopsis(&program).to_writer(out)?;
    page.render_description_section(out)?;
    page.render_options_section(out)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(out)?;
    for command in program.get_subcommands() {
        write_command(command, out)?;
    }
    reference().to_writer(out)
}

fn synopsis(program: &Command) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["SYNOPSIS"]);
    for line in program.clone().render_usage().to_string().trim_start_matches("Usage:").lines() {
        roff.text([roman(line.trim())]).control("br", []);
    }
    roff
}

fn write_command(command: &Command, out: &mut impl Write) -> io::Result<()> {
    let about = command.get_about().unwrap_or_default().to_string();
    Roff::new()
        .control("SS", ["tfsift", command.get_name()])
        .text([roman(about)])
        .to_writer(out)?;
    let mut options = Vec::new();
    // Apart from the program, a command lacks the global options that its own conflict with, and
    // clap would panic.
    let args = command.get_arguments().map(|arg| arg.clone().conflicts_with(Resettable::Reset));
    // A heading would end the section on commands.
    let args = args.map(|arg| arg.help_heading(None));
    Man::new(Command::new("tfsift").args(args).disable_help_flag(true))
        .render_options_section(&mut options)?;
    out.write_all(String::from_utf8_lossy(&options).replace(".SH OPTIONS\n", "").as_bytes())
}

fn reference() -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["KEYS"]);
    for topic in TOPICS {
        roff.control("SS", [topic.name]);
        for binding in topic.bindings {
            let keys: Vec<_> = binding.keys.iter().map(ToString::to_string).collect();
            entry(&mut roff, &keys.join(" "), binding.help);
        }
    }
    roff.control("SH", ["QUERIES"]).text([roman(query::SYNTAX)]);
    for example in query::EXAMPLES {
        entry(&mut roff, example.query, example.finds);
    }
    roff.control("SH", ["EXAMPLES"]);
    for example in EXAMPLES {
        entry(&mut roff, example.line, example.does);
    }
    for &(heading, entries) in CLOSING_SECTIONS {
        roff.control("SH", [heading]);
        for (term, meaning) in entries {
            entry(&mut roff, term, meaning);
        }
    }
    roff
}

fn entry(roff: &mut Roff, term: &str, meaning: &str) {
    roff.control("TP", []).text([bold(term)]).text([roman(meaning)]);
}
