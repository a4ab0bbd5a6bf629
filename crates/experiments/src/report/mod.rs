//! The report: a page of claims, a page for each paper, and a CSV file and a chart for each table.

mod account;
mod chart;
mod claims;
mod details;
mod grid;

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use autex::files::{FileError, write_atomically};

use self::grid::Grid;
use crate::jobs::Job;
use crate::run::Record;
use crate::tables::{Paper, Profile, Protocol, Results, Table};

/// The folder of a page's other files, beside it.
const FOLDER: &str = "results";

/// The tables of a run, with the claims that they bear on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Page {
    /// The claims and their verdicts.
    pub markdown: String,
    /// The papers' pages, CSV files and charts: each one's path from this page, and its contents.
    pub files: Vec<(String, String)>,
}

impl Page {
    /// Writes the text to `path`, and the other files into the folder `results` beside it.
    pub fn save(&self, path: &Path) -> Result<()> {
        let folder = path.with_file_name(FOLDER);
        fs::create_dir_all(&folder).map_err(|error| FileError::new(&folder, error))?;
        for (name, contents) in &self.files {
            write_atomically(&path.with_file_name(name), contents)?;
        }
        Ok(write_atomically(path, &self.markdown)?)
    }

    /// The papers' pages, and then the claims.
    pub fn in_one_text(&self) -> String {
        let pages = self.files.iter().filter(|(name, _)| name.ends_with(".md"));
        Vec::from_iter(pages.map(|(_, text)| text.as_str()).chain([&*self.markdown])).join("\n")
    }

    /// Adds a file, and gives the link to it from a paper's page.
    fn attach(&mut self, name: &str, contents: String) -> String {
        self.files.push((format!("{FOLDER}/{name}"), contents));
        name.into()
    }
}

pub(crate) fn page(
    protocol: Protocol,
    tables: &[Table],
    record: &dyn Fn(&Job) -> Result<Option<Record>>,
) -> Result<Page> {
    let profile = protocol.profile;
    let all: Vec<_> =
        tables.iter().map(|table| Results::gather(table, record)).collect::<Result<_>>()?;
    let mut page = Page { markdown: account::introduction(profile), files: Vec::new() };
    for tables in all.chunk_by(|a, b| a.table.paper == b.table.paper) {
        let paper = tables[0].table.paper;
        let mut text = format!("# {}\n\n{}", paper.title, account::notes(protocol));
        for results in tables {
            text += &section(&mut page, profile, results)?;
        }
        page.files.push((page_of(paper), text));
        write!(
            page.markdown,
            "\n## [{}]({})\n\n{}",
            paper.title,
            page_of(paper),
            claims::of(tables)
        )?;
    }
    page.markdown += &account::what_was_run(&all)?;
    Ok(page)
}

fn page_of(paper: &Paper) -> String {
    format!("{FOLDER}/{}.md", paper.page)
}

fn section(page: &mut Page, profile: Profile, results: &Results<'_>) -> Result<String> {
    let Table { name, title, about, .. } = results.table;
    let mut text = format!("\n<a id=\"{name}\"></a>\n\n## {title}\n\n");
    write!(text, "`just reproduce {profile} {name}`\n\n{about}\n\n")?;
    if results.trials().next().is_some() {
        let grid = Grid::of(results);
        let csv = page.attach(&format!("{name}.csv"), grid.to_csv()?);
        let chart = page.attach(&format!("{name}.svg"), chart::bars(&grid)?);
        writeln!(text, "{}\n[As CSV]({csv})\n\n![{title}]({chart})", grid.to_markdown())?;
    }
    text += &details::of(results, page)?;
    Ok(text + &account::what_is_left(results)?)
}

/// A Markdown table, whose first row has the headings.
fn markdown_table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: &[String]| {
        let cells = cells.iter().map(|cell| cell.trim().replace('|', "\\|").replace('\n', " "));
        format!("| {} |\n", Vec::from_iter(cells).join(" | "))
    };
    let mut rows = rows.into_iter();
    let headings = rows.next().unwrap_or_default();
    let head = line(&headings) + "|" + &"---|".repeat(headings.len()) + "\n";
    rows.fold(head, |text, row| text + &line(&row))
}

fn texts<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}
