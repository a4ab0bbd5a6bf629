//! The pieces of a page.

use crate::tables::Paper;

/// The folder of a page's other files, beside it.
pub(super) const FOLDER: &str = "results";

pub(super) fn page_of(paper: &Paper) -> String {
    format!("{FOLDER}/{}.md", paper.page)
}

/// A table, whose first row has the headings.
pub(super) fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: &[String]| {
        let cells = cells.iter().map(|cell| cell.trim().replace('|', "\\|").replace('\n', " "));
        format!("| {} |\n", Vec::from_iter(cells).join(" | "))
    };
    let mut rows = rows.into_iter();
    let headings = rows.next().unwrap_or_default();
    let head = line(&headings) + "|" + &"---|".repeat(headings.len()) + "\n";
    rows.fold(head, |text, row| text + &line(&row))
}

pub(super) fn texts<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}

pub(super) fn folded(summary: &str, body: &str) -> String {
    format!("\n<details><summary>{summary}</summary>\n\n{body}\n</details>\n")
}
