//! The flags that say how a table's file is read.

use crate::rules::{Decimal, TableOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Table")]
pub(crate) struct ReadingArgs {
    /// The table's decimal mark, where no number shows it
    #[arg(long, value_name = "MARK")]
    decimal: Option<Mark>,
    /// The table's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of an .xlsx workbook [default: the first]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

impl ReadingArgs {
    pub(super) fn options(self) -> TableOptions {
        let mut options = TableOptions::default();
        options.decimal = self.decimal.map(|mark| match mark {
            Mark::Point => Decimal::Point,
            Mark::Comma => Decimal::Comma,
        });
        (options.encoding, options.sheet) = (self.encoding, self.sheet);
        options
    }
}
