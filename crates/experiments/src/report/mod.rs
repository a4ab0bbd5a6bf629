//! The report: a page of claims, a page for each paper, and a CSV file and plots for each table.

mod account;
mod chart;
mod claims;
mod details;
mod grid;
mod markdown;
mod page;
mod screen;

use std::fmt::Write;

use anyhow::Result;

use self::claims::Judged;
use self::grid::Grid;
use self::markdown::{page_of, texts};
pub use self::page::Page;
pub(crate) use self::screen::screen;
use crate::tables::{Profile, Protocol, Published, Results, Table};

pub(crate) fn page(protocol: Protocol, all: &[Results<'_>]) -> Result<Page> {
    let judged = Vec::from_iter(all.iter().flat_map(Judged::all));
    let mut page = Page::default();
    page.attach("claims.csv", claims::to_csv(&judged)?);
    let introduction = account::introduction(protocol.profile);
    page.markdown = format!("{introduction}\n{}\n{}", claims::summary(&judged)?, account::RULE);
    for claims in judged.chunk_by(|a, b| a.table.paper == b.table.paper) {
        let paper = claims[0].table.paper;
        write!(
            page.markdown,
            "\n## [{}]({})\n\n{}",
            paper.title,
            page_of(paper),
            claims::table(claims)
        )?;
    }
    page.markdown += &account::what_was_run(all)?;

    for tables in all.chunk_by(|a, b| a.table.paper == b.table.paper) {
        let paper = tables[0].table.paper;
        let mut text =
            format!("# {}\n\n{}\n{}", paper.title, contents(tables), account::notes(protocol));
        for results in tables {
            text += &section(&mut page, protocol.profile, results)?;
        }
        page.files.push((page_of(paper), text));
    }
    Ok(page)
}

/// Where each of a paper's tables and figures is, or why it is left out.
fn contents(tables: &[Results<'_>]) -> String {
    let mut rows = vec![texts(["in the paper", "here"])];
    for Results { table, .. } in tables {
        rows.push(vec![table.number.into(), format!("[{}](#{})", table.title, table.name)]);
    }
    for [what, why] in tables[0].table.paper.left_out {
        rows.push(vec![what.to_string(), format!("Left out. {why}")]);
    }
    markdown::table(rows)
}

fn section(page: &mut Page, profile: Profile, results: &Results<'_>) -> Result<String> {
    let Table { name, number, title, about, .. } = results.table;
    let mut text = format!("\n<a id=\"{name}\"></a>\n\n## {number}: {title}\n\n");
    write!(text, "`just reproduce {profile} {name}`\n\n{about}\n\n")?;
    if results.trials().next().is_some() {
        text += &beside_published(results);
        for plot in (results.table.plots)(results) {
            let link = page.attach(&format!("{name}_{}.svg", plot.name), chart::svg(&plot)?);
            writeln!(text, "![{}]({link})\n", plot.title)?;
        }
        let grid = Grid::of(results);
        let csv = page.attach(&format!("{name}.csv"), grid.to_csv()?);
        writeln!(text, "{}\n[As CSV]({csv})", grid.to_markdown())?;
    }
    text += &details::of(results, page)?;
    Ok(text + &account::what_is_left(results)?)
}

fn beside_published(results: &Results<'_>) -> String {
    let row = |&Published { what, theirs, ours }: &Published| {
        vec![what.into(), theirs.into(), ours(results).unwrap_or_else(|| "not run".into())]
    };
    let headings = texts(["figure", "published", "ours"]);
    match &results.table.published[..] {
        [] => String::new(),
        figures => markdown::table([headings].into_iter().chain(figures.iter().map(row))) + "\n",
    }
}
