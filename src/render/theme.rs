//! The colour themes. They use the terminal's own palette, so that they suit its background.

use anstyle::{AnsiColor, Effects};

use super::line::{Line, Span, Style, Tone};

/// The `theme` of the config file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Theme {
    /// Green for what is added, red for what is removed, and so on.
    #[default]
    Palette,
    /// Blue against yellow, where the palette has green against red.
    #[serde(alias = "color-blind")]
    ColourBlind,
    /// No colour: only bold, dim, underline and reverse.
    #[serde(rename = "none")]
    Monochrome,
}

impl Theme {
    pub fn style(self, style: Style) -> anstyle::Style {
        let effects = Effects::new()
            .set(Effects::BOLD, style.bold || style.hit)
            .set(Effects::DIMMED, style.tone == Tone::Muted && !style.hit)
            .set(Effects::INVERT, style.edited || style.tone == Tone::Focus)
            .set(Effects::UNDERLINE, style.hit);
        anstyle::Style::new().fg_color(self.colour(style.tone).map(Into::into)).effects(effects)
    }

    fn colour(self, tone: Tone) -> Option<AnsiColor> {
        Some(match (self, tone) {
            (Self::Monochrome, _) | (_, Tone::Plain | Tone::Muted) => return None,
            (Self::ColourBlind, Tone::Name | Tone::Literal) => return None,
            (Self::ColourBlind, Tone::Added | Tone::Approved) => AnsiColor::Blue,
            (Self::ColourBlind, Tone::Removed | Tone::Danger) => AnsiColor::Yellow,
            (Self::ColourBlind, Tone::Changed | Tone::Warning) => AnsiColor::Cyan,
            (_, Tone::Added | Tone::Approved) => AnsiColor::Green,
            (_, Tone::Removed | Tone::Danger) => AnsiColor::Red,
            (_, Tone::Changed | Tone::Warning) => AnsiColor::Yellow,
            (_, Tone::Name) => AnsiColor::Blue,
            (_, Tone::Replaced | Tone::Keyword) => AnsiColor::Magenta,
            (_, Tone::Accent | Tone::Focus | Tone::Literal) => AnsiColor::Cyan,
        })
    }
}

impl Line {
    /// The line as text, with ANSI escape codes if there is a `theme`.
    pub fn painted(&self, theme: Option<Theme>) -> String {
        let Some(theme) = theme else { return self.to_string() };
        // An `anstyle::Style` prints its escape code with `{}`, and the reset with `{:#}`.
        let paint = |span: &Span| format!("{0}{1}{0:#}", theme.style(span.style), span.text);
        self.spans().iter().map(paint).collect()
    }
}
