//! What each style looks like. Colours are the terminal's own, so they suit its background.

use ratatui::style::{Color, Modifier, Style as Look};

use super::{Line, Style, Tone};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Theme {
    #[default]
    Palette,
    /// Blue against yellow, where the palette has green against red.
    #[serde(alias = "color-blind")]
    ColourBlind,
    /// Bold, dim, underline and reverse alone.
    #[serde(rename = "none")]
    Monochrome,
}

impl Theme {
    pub fn look(self, style: Style) -> Look {
        let mut look = Look::new();
        look.fg = self.colour(style.tone).map(Color::Indexed);
        look.add_modifier = modifiers(style);
        look
    }

    /// With escape codes.
    pub fn paint(self, line: &Line) -> String {
        const CODES: [(Modifier, u8); 4] = [
            (Modifier::BOLD, 1),
            (Modifier::DIM, 2),
            (Modifier::UNDERLINED, 4),
            (Modifier::REVERSED, 7),
        ];
        let mut out = String::new();
        for span in line.spans() {
            let set =
                CODES.iter().filter(|(modifier, _)| modifiers(span.style).contains(*modifier));
            let colour = self.colour(span.style.tone).map(|index| 30 + index);
            let codes: Vec<_> =
                set.map(|(_, code)| *code).chain(colour).map(|c| c.to_string()).collect();
            if codes.is_empty() {
                out += &span.text;
            } else {
                out += &format!("\x1b[{}m{}\x1b[0m", codes.join(";"), span.text);
            }
        }
        out
    }

    /// An index into the terminal's palette.
    fn colour(self, tone: Tone) -> Option<u8> {
        match tone {
            _ if self == Self::Monochrome => None,
            Tone::Plain | Tone::Muted => None,
            Tone::Added | Tone::Approved if self == Self::ColourBlind => Some(4),
            Tone::Removed | Tone::Danger if self == Self::ColourBlind => Some(3),
            Tone::Changed | Tone::Warning if self == Self::ColourBlind => Some(6),
            Tone::Name | Tone::Literal if self == Self::ColourBlind => None,
            Tone::Removed | Tone::Danger => Some(1),
            Tone::Added | Tone::Approved => Some(2),
            Tone::Changed | Tone::Warning => Some(3),
            Tone::Name => Some(4),
            Tone::Replaced | Tone::Keyword => Some(5),
            Tone::Accent | Tone::Literal => Some(6),
        }
    }
}

fn modifiers(style: Style) -> Modifier {
    let mut modifiers = Modifier::empty();
    modifiers.set(Modifier::BOLD, style.bold || style.hit);
    modifiers.set(Modifier::DIM, style.tone == Tone::Muted && !style.hit);
    modifiers.set(Modifier::REVERSED, style.edited);
    modifiers.set(Modifier::UNDERLINED, style.hit);
    modifiers
}
