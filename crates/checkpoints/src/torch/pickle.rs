//! A pickle machine that runs nothing.
//!
//! Python's own would import and call whatever a file names. Here a call becomes an [`Object`] that
//! records the name and the arguments. Values refer to each other by index, so a cycle or a deep
//! nest costs no stack, and a value that is used twice is stored once.

use rustc_hash::FxHashMap;

use crate::LoadError;

/// The most values that a pickle may build. A pickled module needs a few thousand, and a
/// vocabulary or a training history saved beside it one or two for each entry.
const MAX_VALUES: usize = 1 << 23;

/// A value's place in its [`Pickle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Id(u32);

#[derive(Debug)]
pub(super) enum Value<'a> {
    None,
    /// An integer or a boolean.
    Int(i64),
    Float(f64),
    Text(&'a str),
    /// Bytes, or an integer too large for [`Value::Int`]. Nothing reads them.
    Bytes,
    /// A tuple, a list or a set.
    Sequence(Vec<Id>),
    /// The name of a class or a function.
    Global(Box<(&'a str, &'a str)>),
    /// A reference to data outside the pickle.
    Persistent(Id),
    Object(Box<Object>),
}

/// A dictionary, or the result of a call that was never made.
#[derive(Debug, Default)]
pub(super) struct Object {
    /// What would have been called, and its tuple of arguments.
    call: Option<(Id, Id)>,
    /// The object's attributes, as a rule a dictionary.
    state: Option<Id>,
    /// Keys and values in turn.
    entries: Vec<Id>,
}

#[derive(Debug)]
pub(super) struct Pickle<'a> {
    values: Vec<Value<'a>>,
    pub(super) root: Id,
}

impl<'a> Pickle<'a> {
    /// Reads one pickle of protocol 2 to 5 from the front of `bytes`, and leaves the rest there.
    pub(super) fn read(bytes: &mut &'a [u8]) -> Result<Self, LoadError> {
        let mut machine = Machine { bytes, ..Machine::default() };
        let root = machine.run().map_err(|cause| {
            if cause == TOO_MANY {
                return LoadError::Limit(cause.into());
            }
            let place = bytes.len() - machine.bytes.len();
            LoadError::damaged(format!("{cause} (byte {place} of its pickle)"))
        })?;
        *bytes = machine.bytes;
        Ok(Self { values: machine.values, root })
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> {
        (0..self.values.len() as u32).map(Id)
    }

    pub(super) fn value(&self, id: Id) -> &Value<'a> {
        &self.values[id.0 as usize]
    }

    pub(super) fn text(&self, id: Id) -> Option<&'a str> {
        if let Value::Text(text) = self.value(id) { Some(text) } else { None }
    }

    pub(super) fn size(&self, id: Id) -> Option<usize> {
        if let Value::Int(number) = self.value(id) { usize::try_from(*number).ok() } else { None }
    }

    pub(super) fn number(&self, id: Id) -> Option<f64> {
        match self.value(id) {
            Value::Int(number) => Some(*number as f64),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// Whether a value can hold others.
    pub(super) fn is_compound(&self, id: Id) -> bool {
        matches!(self.value(id), Value::Sequence(_) | Value::Object(_))
    }

    /// The items of a sequence; none for any other value.
    pub(super) fn items(&self, id: Id) -> &[Id] {
        if let Value::Sequence(items) = self.value(id) { items } else { &[] }
    }

    /// The fields of a reference to data outside the pickle; none for any other value.
    pub(super) fn persistent(&self, id: Id) -> &[Id] {
        if let Value::Persistent(fields) = self.value(id) { self.items(*fields) } else { &[] }
    }

    /// The module and the name of a class or a function.
    pub(super) fn global(&self, id: Id) -> Option<(&'a str, &'a str)> {
        if let Value::Global(name) = self.value(id) { Some(**name) } else { None }
    }

    /// The module and name of the class or function that makes an object, and its arguments.
    pub(super) fn call(&self, id: Id) -> Option<((&'a str, &'a str), &[Id])> {
        let (callee, arguments) = self.object(id)?.call?;
        // The legacy format wraps the class of a module, to keep its source beside it.
        let callee = self.persistent(callee).get(1).copied().unwrap_or(callee);
        Some((self.global(callee)?, self.items(arguments)))
    }

    /// The keys and values of a dictionary; none for any other value.
    pub(super) fn entries(&self, id: Id) -> &[[Id; 2]] {
        self.object(id).map_or(&[], |object| object.entries.as_chunks().0)
    }

    /// The dictionary of an object's attributes.
    pub(super) fn attributes(&self, id: Id) -> Option<Id> {
        self.object(id)?.state
    }

    /// A dictionary's value for a key that is text.
    pub(super) fn get(&self, dictionary: Id, key: &str) -> Option<Id> {
        let mut entries = self.entries(dictionary).iter();
        entries.find(|[name, _]| self.text(*name) == Some(key)).map(|[_, value]| *value)
    }

    fn object(&self, id: Id) -> Option<&Object> {
        if let Value::Object(object) = self.value(id) { Some(object) } else { None }
    }
}

/// What went wrong, as the end of a sentence about the file.
type Fault = &'static str;

const MALFORMED: Fault = "it is malformed";
const TOO_MANY: Fault = "the file holds more than 8 million Python values";

#[derive(Default)]
struct Machine<'a> {
    bytes: &'a [u8],
    values: Vec<Value<'a>>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: FxHashMap<usize, Id>,
}

impl<'a> Machine<'a> {
    /// The opcodes are those of CPython's `pickletools`, whose names stand in the comments.
    fn run(&mut self) -> Result<Id, Fault> {
        loop {
            let [opcode] = self.array()?;
            if let Some(value) = self.make(opcode)? {
                self.stack.push(Id(self.values.len() as u32));
                self.values.push(value);
            } else if opcode == b'.' {
                return self.pop(); // STOP
            } else {
                self.rearrange(opcode)?;
            }
            if self.values.len().max(self.stack.len()).max(self.marks.len()) > MAX_VALUES
                || self.memo.len() > MAX_VALUES
            {
                return Err(TOO_MANY);
            }
        }
    }

    /// The value that `opcode` makes, if it is one that makes a value.
    fn make(&mut self, opcode: u8) -> Result<Option<Value<'a>>, Fault> {
        Ok(Some(match opcode {
            b'N' => Value::None,
            0x88 | 0x89 => Value::Int((opcode == 0x88).into()), // NEWTRUE, NEWFALSE
            b'K' => Value::Int(self.unsigned(1)? as i64),       // BININT1
            b'M' => Value::Int(self.unsigned(2)? as i64),       // BININT2
            b'J' => Value::Int(i32::from_le_bytes(self.array()?).into()), // BININT
            0x8a => integer(self.counted(1)?),                  // LONG1
            0x8b => integer(self.counted(4)?),                  // LONG4
            b'G' => Value::Float(f64::from_be_bytes(self.array()?)), // BINFLOAT
            0x8c | b'U' => text(self.counted(1)?),              // SHORT_BINUNICODE, SHORT_BINSTRING
            b'X' | b'T' => text(self.counted(4)?),              // BINUNICODE, BINSTRING
            0x8d => text(self.counted(8)?),                     // BINUNICODE8
            b'C' => self.counted(1).map(|_| Value::Bytes)?,     // SHORT_BINBYTES
            b'B' => self.counted(4).map(|_| Value::Bytes)?,     // BINBYTES
            0x8e | 0x96 => self.counted(8).map(|_| Value::Bytes)?, // BINBYTES8, BYTEARRAY8
            b')' | b']' | 0x8f => Value::Sequence(Vec::new()),  // EMPTY_TUPLE, _LIST, _SET
            b't' | b'l' | 0x91 => Value::Sequence(self.pop_marked()?), // TUPLE, LIST, FROZENSET
            0x85..=0x87 => Value::Sequence(self.pop_last(usize::from(opcode - 0x84))?), // TUPLE1-3
            b'}' => Value::Object(Box::default()),              // EMPTY_DICT
            b'Q' => Value::Persistent(self.pop()?),             // BINPERSID
            b'c' => Value::Global(Box::new((self.line()?, self.line()?))), // GLOBAL
            // STACK_GLOBAL
            0x93 => {
                let (name, module) = (self.pop_text()?, self.pop_text()?);
                Value::Global(Box::new((module, name)))
            }
            // REDUCE, NEWOBJ, and NEWOBJ_EX with its keyword arguments
            b'R' | 0x81 | 0x92 => {
                let parts = self.pop_last(if opcode == 0x92 { 3 } else { 2 })?;
                let call = Some((parts[0], parts[1]));
                let entries = self.listed_entries(parts[0], parts[1]).unwrap_or_default();
                Value::Object(Box::new(Object { call, entries, state: None }))
            }
            _ => return Ok(None),
        }))
    }

    /// Python 2 gave an `OrderedDict` its entries as an argument: a list of pairs, which is used up.
    fn listed_entries(&mut self, callee: Id, arguments: Id) -> Option<Vec<Id>> {
        let value = |id: Id| &self.values[id.0 as usize];
        let (Value::Global(name), Value::Sequence(arguments)) = (value(callee), value(arguments))
        else {
            return None;
        };
        let list = *arguments.first().filter(|_| name.1 == "OrderedDict")?;
        let Value::Sequence(pairs) = &mut self.values[list.0 as usize] else { return None };
        let pairs = std::mem::take(pairs);
        let pair = |id: Id| match &self.values[id.0 as usize] {
            Value::Sequence(pair) => <[Id; 2]>::try_from(&pair[..]).ok(),
            _ => None,
        };
        Some(pairs.into_iter().filter_map(pair).flatten().collect())
    }

    /// Carries out an opcode that makes no value.
    fn rearrange(&mut self, opcode: u8) -> Result<(), Fault> {
        match opcode {
            0x80 if self.unsigned(1)? > 5 => return Err("its pickle protocol is newer than 5"),
            0x80 => {}                                 // PROTO
            0x95 => drop(self.take(8)?),               // FRAME
            b'(' => self.marks.push(self.stack.len()), // MARK
            b'0' => drop(self.pop()?),                 // POP
            b'1' => drop(self.pop_marked()?),          // POP_MARK
            b'2' => self.stack.push(self.top()?),      // DUP
            // BINPUT, LONG_BINPUT, MEMOIZE
            b'q' | b'r' | 0x94 => {
                let key = match opcode {
                    b'q' => self.unsigned(1)?,
                    b'r' => self.unsigned(4)?,
                    _ => self.memo.len(),
                };
                self.memo.insert(key, self.top()?);
            }
            // BINGET, LONG_BINGET
            b'h' | b'j' => {
                let key = self.unsigned(if opcode == b'h' { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key).ok_or(MALFORMED)?);
            }
            // APPEND, APPENDS, ADDITEMS. A subclass of list is an object, and keeps no items here.
            b'a' | b'e' | 0x90 => {
                let new = if opcode == b'a' { self.pop_last(1)? } else { self.pop_marked()? };
                if let Value::Sequence(items) = self.top_value()? {
                    items.extend(new);
                }
            }
            // SETITEM, SETITEMS
            b's' | b'u' => {
                let new = if opcode == b's' { self.pop_last(2)? } else { self.pop_marked()? };
                match self.top_value()? {
                    Value::Object(object) if new.len() % 2 == 0 => object.entries.extend(new),
                    _ => return Err(MALFORMED),
                }
            }
            // BUILD
            b'b' => {
                let state = self.pop()?;
                let Value::Object(object) = self.top_value()? else { return Err(MALFORMED) };
                object.state = Some(state);
            }
            _ => return Err("it holds an opcode that torch.save does not write"),
        }
        Ok(())
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.bytes.split_off(..count).ok_or("it ends too early")
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        self.take(N)?.try_into().map_err(|_| MALFORMED)
    }

    fn unsigned(&mut self, width: usize) -> Result<usize, Fault> {
        let bytes = self.take(width)?.iter().rev();
        let number = bytes.fold(0, |number, &byte| number << 8 | u64::from(byte));
        usize::try_from(number).map_err(|_| MALFORMED)
    }

    /// Bytes after their count, which is `width` bytes wide.
    fn counted(&mut self, width: usize) -> Result<&'a [u8], Fault> {
        let count = self.unsigned(width)?;
        self.take(count)
    }

    fn line(&mut self) -> Result<&'a str, Fault> {
        let length = self.bytes.iter().take_while(|&&byte| byte != b'\n').count();
        str::from_utf8(&self.take(length + 1)?[..length]).map_err(|_| MALFORMED)
    }

    fn top(&self) -> Result<Id, Fault> {
        self.stack.last().copied().ok_or(MALFORMED)
    }

    fn top_value(&mut self) -> Result<&mut Value<'a>, Fault> {
        let top = self.top()?;
        Ok(&mut self.values[top.0 as usize])
    }

    fn pop(&mut self) -> Result<Id, Fault> {
        self.stack.pop().ok_or(MALFORMED)
    }

    fn pop_text(&mut self) -> Result<&'a str, Fault> {
        let top = self.pop()?;
        if let Value::Text(text) = self.values[top.0 as usize] { Ok(text) } else { Err(MALFORMED) }
    }

    fn pop_last(&mut self, count: usize) -> Result<Vec<Id>, Fault> {
        let start = self.stack.len().checked_sub(count).ok_or(MALFORMED)?;
        Ok(self.stack.drain(start..).collect())
    }

    fn pop_marked(&mut self) -> Result<Vec<Id>, Fault> {
        let mark = self.marks.pop().ok_or(MALFORMED)?;
        self.pop_last(self.stack.len().checked_sub(mark).ok_or(MALFORMED)?)
    }
}

/// Python 2 wrote bytes and text alike.
fn text(bytes: &[u8]) -> Value<'_> {
    str::from_utf8(bytes).map_or(Value::Bytes, Value::Text)
}

/// Reads little-endian two's complement.
fn integer(bytes: &[u8]) -> Value<'_> {
    if bytes.len() > 8 {
        return Value::Bytes;
    }
    let sign = if bytes.last().is_some_and(|byte| byte & 0x80 != 0) { -1 } else { 0 };
    Value::Int(bytes.iter().rev().fold(sign, |number, &byte| number << 8 | i64::from(byte)))
}
