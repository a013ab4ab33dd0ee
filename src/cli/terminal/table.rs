//! Columns of styled text, a line to a row.

use super::Text;

const GAP: usize = 2;
/// A column is not squeezed below this.
const MIN_COLUMN_WIDTH: usize = 12;

pub struct Table {
    /// None once it has been drawn, so that later rows come without it.
    header: Option<Vec<Text>>,
    right_aligned: Vec<bool>,
    widths: Vec<usize>,
}

impl Table {
    /// A heading that starts with `>` aligns its column to the right. Empty headings make no header.
    pub fn new(headings: &[&str]) -> Self {
        let header: Vec<_> = headings.iter().map(|heading| Text::new().dim(heading.trim_start_matches('>'))).collect();
        Self {
            header: Some(header).filter(|header| !header.iter().all(Text::is_empty)),
            right_aligned: headings.iter().map(|heading| heading.starts_with('>')).collect(),
            widths: vec![0; headings.len()],
        }
    }

    /// Draws rows to fit the terminal. Columns never shrink, so later rows line up below earlier ones.
    pub fn draw<const N: usize>(&mut self, rows: impl IntoIterator<Item = [Text; N]>) -> Text {
        self.draw_within(super::width(), rows.into_iter().map(Vec::from).collect())
    }

    fn draw_within(&mut self, limit: Option<usize>, mut rows: Vec<Vec<Text>>) -> Text {
        if !rows.is_empty() {
            rows.splice(..0, self.header.take());
        }
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            self.widths[column] = self.widths[column].max(cell.width());
        }
        let widths = fit(&self.widths, limit.unwrap_or(usize::MAX));
        rows.into_iter().map(|row| self.draw_row(row, &widths)).collect()
    }

    fn draw_row(&self, row: Vec<Text>, widths: &[usize]) -> Text {
        // Padding is written only when text follows it, so that no line ends in spaces.
        let (mut line, mut padding) = (Text::new(), 0);
        for ((cell, &width), &right_aligned) in row.into_iter().zip(widths).zip(&self.right_aligned) {
            let cell = cell.cut(width);
            let spare = width.saturating_sub(cell.width());
            let before = if right_aligned { spare } else { 0 };
            padding += before;
            if !cell.is_empty() {
                line = line.plain(" ".repeat(std::mem::take(&mut padding))).then(cell);
            }
            padding += spare - before + GAP;
        }
        line.line()
    }
}

/// Narrows the widest columns until all fit.
fn fit(widths: &[usize], limit: usize) -> Vec<usize> {
    let capped = |cap: usize| widths.iter().map(move |&width| width.min(cap));
    let fits = |cap: &usize| capped(*cap).map(|width| width + GAP).sum::<usize>() - GAP <= limit;
    let widest = widths.iter().copied().max().unwrap_or(0).min(limit);
    capped((MIN_COLUMN_WIDTH..=widest).rev().find(fits).unwrap_or(MIN_COLUMN_WIDTH)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_column_gives_way_and_wide_characters_line_up() {
        let rows = [["7", "日本語", "a long description of a tool"], ["1234", "cart", ""]];
        let rows = rows.iter().map(|row| row.map(Text::from).to_vec()).collect();
        let drawn = Table::new(&[">ID", "TOOL", "ABOUT"]).draw_within(Some(30), rows).render();
        let expected = "  ID  TOOL    ABOUT\n   7  日本語  a long descript…\n1234  cart\n";
        assert_eq!(anstream::adapter::strip_str(&drawn).to_string(), expected);
    }
}
