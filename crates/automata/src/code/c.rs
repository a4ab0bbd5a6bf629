//! A program in C: its tables, and the translation of its function.

use super::{Program, Value, listed};
use crate::formats::FormatError;

const INDENT: &str = "    ";
const PAIR: &str = "struct autex_probability";

pub(super) fn source<'a>(
    program: &Program,
    main: impl Iterator<Item = &'a str>,
) -> Result<String, FormatError> {
    let function = translated(&program.function);
    let mut text = "\n".to_owned();
    for (sign, line) in [
        ("NAN", "#include <math.h>\n"),
        ("isnan", "#include <math.h>\n"),
        ("calloc", "#include <stdlib.h>\n"),
        (PAIR, "struct autex_probability { double scaled; long exponent; };\n"),
    ] {
        text.extend(function.contains(sign).then_some(line));
    }
    for (name, value) in &program.declarations {
        text += &declaration(name, value)?;
    }
    text += &format!("\n{function}");
    let main = Vec::from_iter(main);
    if !main.is_empty() {
        let input = include_str!("runtime/input.c.in");
        text += &format!("\n#ifdef AUTEX_MAIN\n{input}\n{}#endif\n", main.join("\n"));
    }
    Ok(text)
}

fn declaration(name: &str, value: &Value) -> Result<String, FormatError> {
    let (kind, rows) = match value {
        Value::Constant(constant) => return Ok(format!("enum {{ {name} = {constant} }};\n")),
        Value::Integers(values) => {
            let kind = match values.iter().map(|value| value.unsigned_abs()).max() {
                None | Some(..=127) => "static const signed char",
                Some(..=32_767) => "static const short",
                Some(_) => "static const long",
            };
            (kind, listed(values.iter().map(i64::to_string)))
        }
        Value::Numbers(values) => {
            ("static const double", listed(values.iter().map(|value| format!("{value:?}"))))
        }
        Value::Texts(values) => {
            if let Some(text) = values.iter().find(|text| text.contains('\0')) {
                let fault = format!("a string in C cannot hold {text:?}; rename it, or write .py");
                return Err(FormatError::new(fault));
            }
            let literals = values.iter().map(|text| literal(text));
            ("const char *const", listed(literals.chain(["0".into()])))
        }
    };
    // C has no empty arrays.
    let rows = if rows.is_empty() { "    0,\n" } else { &rows };
    Ok(format!("{kind} {name}[] = {{\n{rows}}};\n"))
}

fn literal(text: &str) -> String {
    let escaped = |byte: u8| match byte {
        // Two question marks could begin a trigraph.
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escaped)))
}

/// `function` with braces for its indentation.
fn translated(function: &str) -> String {
    let mut text = String::new();
    let mut open_blocks = 0;
    // The list on the heap, which each return has to free.
    let mut allocated = None;
    for line in function.lines().filter(|line| !line.is_empty()).chain([""]) {
        let statement = line.trim_start();
        let depth = (line.len() - statement.len()) / INDENT.len();
        for outer in (depth..open_blocks).rev() {
            text += &format!("{}}}\n", INDENT.repeat(outer));
        }
        open_blocks = depth;
        let translation = match (statement.strip_prefix('#'), statement.strip_suffix(':')) {
            _ if statement.is_empty() => continue,
            (Some(comment), _) => format!("//{comment}"),
            (None, Some(head)) => {
                open_blocks += 1;
                block(&operators(head))
            }
            (None, None) => simple(&operators(statement), &mut allocated),
        };
        text.extend(translation.lines().map(|line| format!("{}{line}\n", INDENT.repeat(depth))));
    }
    text
}

fn operators(code: &str) -> String {
    code.replace(" and ", " && ").replace(" or ", " || ")
}

fn block(head: &str) -> String {
    match head.split_once(' ').unwrap_or((head, "")) {
        ("def", signature) => {
            let (name, rest) = signature.split_once('(').unwrap_or_default();
            let (parameters, result) = rest.split_once(") -> ").unwrap_or_default();
            let parameters =
                Vec::from_iter(parameters.split(", ").flat_map(|p| p.split_once(": ")));
            let declared = |&(name, kind): &(&str, &str)| match element(kind) {
                Some("int") => format!("const int *{name}"),
                Some(element) => format!("const {} *{name}", type_name(element)),
                None => format!("{} {name}", type_name(kind)),
            };
            let list = Vec::from_iter(parameters.iter().map(declared)).join(", ");
            format!("{} {name}({list}) {{", type_name(result))
        }
        ("for", range) => {
            let (name, bounds) = range.split_once(" in range(").unwrap_or_default();
            let bounds = bounds.strip_suffix(')').unwrap_or(bounds);
            let (first, end) = bounds.split_once(", ").unwrap_or(("0", bounds));
            format!("for (long {name} = {first}; {name} < {end}; {name}++) {{")
        }
        ("elif", condition) => format!("else if ({condition}) {{"),
        (keyword, "") => format!("{keyword} {{"),
        (keyword, condition) => format!("{keyword} ({condition}) {{"),
    }
}

fn simple(statement: &str, allocated: &mut Option<String>) -> String {
    if let Some(value) = statement.strip_prefix("return ") {
        let release = allocated.as_ref().map(|name| format!("free({name});\n")).unwrap_or_default();
        return match value.contains(", ") {
            true => format!("{release}return ({PAIR}){{{value}}};"),
            false => format!("{release}return {value};"),
        };
    }
    // Python has no need to say that it leaves a parameter unused.
    if let Some(name) = statement.strip_prefix("del ") {
        return format!("(void){name};");
    }
    let Some((name, rest)) = statement.split_once(": ") else { return format!("{statement};") };
    let (kind, value) = rest.split_once(" = ").unwrap_or_default();
    let Some(element) = element(kind).map(type_name) else {
        return format!("{} {name} = {value};", type_name(kind));
    };
    let (_, size) = value.split_once(" * ").unwrap_or_default();
    if size.starts_with(char::is_uppercase) {
        return format!("{element} {name}[{size}] = {{0}};");
    }
    *allocated = Some(name.into());
    format!("{element} *{name} = calloc({size}, sizeof *{name});\nif (!{name}) return -1;")
}

/// What a list holds.
fn element(kind: &str) -> Option<&str> {
    kind.strip_prefix("list[")?.strip_suffix(']')
}

fn type_name(kind: &str) -> &'static str {
    match kind {
        "int" => "long",
        "float" => "double",
        _ => PAIR,
    }
}
