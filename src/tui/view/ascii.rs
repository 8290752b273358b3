//! Replaces symbols with ASCII, for a terminal whose locale is not UTF-8.

use ratatui::buffer::Buffer;

#[rustfmt::skip]
const ASCII_EQUIVALENTS: &[(&str, char)] = &[
    ("─", '-'), ("│▌", '|'), ("┬┴├", '+'), ("▸→»", '>'), ("▾↓", 'v'), ("←", '<'), ("…⋯·▱", '.'),
    ("✓", 'Y'), ("✗", 'X'), ("×", 'x'), ("●", '*'), ("◐", '/'), ("↳", '^'), ("≠▰", '#'),
];

pub fn restrict(buffer: &mut Buffer) {
    for cell in buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
        let nearest = ASCII_EQUIVALENTS.iter().find(|(symbols, _)| symbols.contains(cell.symbol()));
        cell.set_char(nearest.map_or('?', |(_, nearest)| *nearest));
    }
}
