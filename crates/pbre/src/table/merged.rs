//! Merged cells, whose value a workbook stores only in the top left one.

use std::collections::BTreeMap;

use calamine::Dimensions;

/// The text at a row and a column.
pub(super) type Cell = ((u32, u32), String);

/// Gives each cell of the merged `ranges` the text that the sheet shows across it. Titles and
/// headings are not spread over columns, where they would look like a header. `None` if the copies
/// take more than `room`, as `size` counts it.
pub(super) fn fill(
    cells: Vec<Cell>,
    ranges: &[Dimensions],
    mut room: usize,
    size: fn(&str) -> usize,
) -> Option<Vec<Cell>> {
    let mut sheet = BTreeMap::from_iter(cells);
    let last_row = sheet.last_key_value().map_or(0, |(&(row, _), _)| row);
    let shown = |range: &Dimensions| Some((*range, sheet.get(&range.start)?.clone()));
    let ranges: Vec<_> = ranges.iter().filter_map(shown).collect();
    let rows = |range: &Dimensions| range.start.0..=range.end.0.min(last_row);
    let mut copy = |sheet: &mut BTreeMap<_, _>, position, text: &String| {
        room = room.checked_sub(size(text))?;
        sheet.insert(position, text.clone());
        Some(())
    };

    for (range, text) in &ranges {
        rows(range).try_for_each(|row| copy(&mut sheet, (row, range.start.1), text))?;
    }
    let mut filled = BTreeMap::<u32, usize>::new();
    for &(row, _) in sheet.keys() {
        *filled.entry(row).or_default() += 1;
    }
    // The header is the first of the fullest rows.
    let header = filled.iter().rev().max_by_key(|&(_, count)| count).map_or(0, |(&row, _)| row);
    for (range, text) in &ranges {
        if rows(range).contains(&header) {
            // In a header of several rows, a name belongs in the last.
            for row in range.start.0..header {
                sheet.remove(&(row, range.start.1));
            }
        } else if range.start.0 > header {
            // A row with nothing else in it is the heading of a section.
            for row in rows(range).filter(|row| filled[row] > 1) {
                let mut columns = range.start.1 + 1..=range.end.1;
                columns.try_for_each(|column| copy(&mut sheet, (row, column), text))?;
            }
        }
    }
    Some(sheet.into_iter().collect())
}
