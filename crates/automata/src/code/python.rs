//! A program in Python.

use super::{Program, Value, listed};

pub(super) fn source<'a>(program: &Program, main: impl Iterator<Item = &'a str>) -> String {
    let mut text = "\nfrom __future__ import annotations\n\nimport math\nimport sys\n".to_owned();
    text += "\nNAN = math.nan\nisnan = math.isnan\n";
    for (name, value) in &program.declarations {
        let rows = match value {
            Value::Constant(constant) => {
                text += &format!("{name} = {constant}\n");
                continue;
            }
            Value::Integers(values) => listed(values.iter().map(i64::to_string)),
            Value::Numbers(values) => listed(values.iter().map(|value| format!("{value:?}"))),
            Value::Texts(values) => listed(values.iter().map(|value| literal(value))),
        };
        text += &format!("{name} = (\n{rows})\n");
    }
    text += &format!("\n\n{}", program.function);
    let main = Vec::from_iter(main);
    if !main.is_empty() {
        text += &format!("\n\n{}\n\n{}", main.join("\n\n"), include_str!("runtime/main.py.in"));
    }
    text
}

fn literal(text: &str) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.into(),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}
