//! Percentages and amounts of money.

/// What may stand before or after a number. One that ends in another comes before it.
const UNITS: [&str; 30] = [
    "%", "US$", "R$", "A$", "C$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₪", "zł", "Kč",
    "kr.", "kr", "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "CAD", "AUD", "SEK", "NOK", "DKK",
];

/// The number and the unit of a cell such as `16%`, `-$5`, `($5.00)` or `5,00 €`.
pub(super) fn split(cell: &str) -> Option<(String, &'static str)> {
    let is_sign = |c: char| c.is_whitespace() || "-\u{2212}+()".contains(c);
    let core = cell.trim_matches(is_sign);
    let is_digit = |c: char| c.is_ascii_digit();
    if core.starts_with(is_digit) && core.ends_with(is_digit) {
        return None;
    }
    let unit = UNITS.into_iter().find(|unit| core.starts_with(unit) || core.ends_with(unit))?;
    let rest = cell.replacen(unit, "", 1);
    let rest = rest.trim();
    // Accountants put a debt in brackets, and a dash for nothing.
    let number = match rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(debt) => format!("-{}", debt.trim()),
        None if rest == "-" && unit != "%" => "0".to_owned(),
        None => match rest.strip_prefix(['-', '\u{2212}']) {
            Some(debt) => format!("-{}", debt.trim()),
            None => rest.to_owned(),
        },
    };
    Some((number, unit))
}
