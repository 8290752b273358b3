//! A cursor in a list of rows, and the window that scrolls to follow it.

use std::ops::Range;

use crate::tui::input::Motion;

/// Rows kept in sight beyond the cursor, where there is room.
const MARGIN: usize = 2;

/// The scroll state of a list. `top` is the first visible row, `length` the number of rows and
/// `height` the number that fit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scroll {
    cursor: usize,
    top: usize,
    length: usize,
    height: usize,
}

impl Scroll {
    pub fn cursor(self) -> usize {
        self.cursor
    }

    pub fn height(self) -> usize {
        self.height
    }

    pub fn window(self) -> Range<usize> {
        self.top..self.length.min(self.top + self.height)
    }

    pub fn rows_below(self) -> usize {
        self.length - self.window().end
    }

    pub fn set_length(&mut self, length: usize) {
        if std::mem::replace(&mut self.length, length) != length {
            self.go_to(self.cursor);
        }
    }

    pub fn set_height(&mut self, height: usize) {
        if std::mem::replace(&mut self.height, height) != height {
            self.go_to(self.cursor);
        }
    }

    pub fn go_to(&mut self, row: usize) {
        self.cursor = row.min(self.length.saturating_sub(1));
        let margin = MARGIN.min(self.height / 4);
        let lowest = (self.cursor + margin + 1).saturating_sub(self.height.max(1));
        self.top = self.top.clamp(lowest, self.cursor.saturating_sub(margin).max(lowest));
        self.top = self.top.min(self.length.saturating_sub(self.height));
    }

    /// Scrolls so that the cursor is `offset` rows below the top of the window, as far as it can.
    pub fn set_cursor_offset(&mut self, offset: usize) {
        self.top = self.cursor.saturating_sub(offset);
        self.go_to(self.cursor);
    }

    /// Takes over the cursor and the window of `other`, as far as this list allows.
    pub fn go_to_position_of(&mut self, other: Self) {
        self.top = other.top;
        self.go_to(other.cursor);
    }

    pub fn move_cursor(&mut self, motion: Motion) {
        self.go_to(self.after(motion, self.cursor));
    }

    /// Moves the window, and the cursor only as far as it must.
    pub fn move_window(&mut self, motion: Motion) {
        self.top = self.after(motion, self.top).min(self.length.saturating_sub(self.height));
        self.cursor =
            self.cursor.clamp(self.top, self.window().end.saturating_sub(1).max(self.top));
    }

    fn after(self, motion: Motion, row: usize) -> usize {
        match motion {
            Motion::Rows(count) => row.saturating_add_signed(count),
            Motion::HalfPages(count) => {
                row.saturating_add_signed(count * (self.height / 2).max(1).cast_signed())
            }
            Motion::First => 0,
            Motion::Last => self.length,
        }
    }
}
