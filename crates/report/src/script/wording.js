// Numbers, symbols and outputs as people read them.

/** `toLocaleString` would first load the locale, which delays the page. */
function grouped(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Only all is 100%. */
function percent(share) {
  return share >= 1 ? "100%" : `${Number(Math.min(100 * share, 99.99).toFixed(2))}%`;
}

function rounded(number, digits = 4) {
  const size = Math.abs(number);
  const isModerate = size === 0 || (size >= 1e-4 && size < 1e9);
  return isModerate ? String(Number(number.toPrecision(digits))) : number.toExponential(digits - 1);
}

function duration(seconds) {
  return seconds < 0.995 ? `${rounded(1000 * seconds, 2)} ms` : `${rounded(seconds, 3)} s`;
}

/** A symbol's name, with a sign for each character that cannot be seen. */
function visible(name) {
  return name.replaceAll(" ", "␣").replace(/\p{Cc}/gu, (it) => JSON.stringify(it).slice(1, -1));
}

/** An output as the verb of a sentence. JSON has `null` for a weight that is not finite. */
function verb(output) {
  if (output === undefined) return "gives nothing yet";
  if (typeof output === "boolean") return output ? "accepts" : "rejects";
  return `gives ${typeof output === "number" ? rounded(output) : (output ?? "no number")}`;
}

function verdict(subject, output) {
  const mood = output === true ? "good" : output === false ? "bad" : "";
  return html("span", { class: `verdict ${mood}` }, `${subject} `, html("b", {}, verb(output)));
}

/** Why an audit or a proof ended. */
function ending(stop) {
  return { converged: "until the search had done all its work", "time-limit": "until the time limit", budget: "until the limit on queries" }[stop] ?? `until ${stop}`;
}

/** Words are written as their characters if each symbol is one, and else with spaces. */
class Spelling {
  static LONGEST = 3_000_000;

  /** `spellings` differ from `names` where a space in a name would make words ambiguous. */
  constructor(names, spellings) {
    Object.assign(this, { names, spellings });
    this.spelled = new Map(spellings.map((spelling, number) => [spelling, names[number]]));
    this.mostParts = spellings.reduce((most, spelling) => Math.max(most, spelling.split(" ").length), 1);
    this.numbers = new Map(names.map((name, number) => [name, number]));
    this.separator = names.every((name) => [...name].length === 1) ? "" : " ";
  }

  split(text) {
    if (!this.separator) return [...text];
    const parts = text.split(" ").filter(Boolean);
    const symbols = [];
    for (let at = 0; at < parts.length; ) {
      const spelledBy = (count) => this.spelled.get(parts.slice(at, at + count).join(" "));
      let count = this.mostParts;
      while (count > 1 && spelledBy(count) === undefined) count--;
      symbols.push(spelledBy(count) ?? parts[at]);
      at += count;
    }
    return symbols;
  }

  /** The symbols of a text, which may be abbreviated as in `"1" + "0"×27`; or `null` if too many. */
  read(text) {
    const plain = this.split(text);
    const pieces = [...text.matchAll(/\s*"((?:[^"\\]|\\.)*)"(?:\s*[×x*]\s*(\d+))?\s*(?:\+|$)/gy)];
    const isAbbreviated = pieces.map(([whole]) => whole).join("") === text;
    if (!isAbbreviated || plain.every((name) => this.numbers.has(name))) return plain;
    const runs = pieces.map(([, piece, times = 1]) => [this.split(unescaped(piece)), Number(times)]);
    if (!(runs.reduce((sum, [piece, times]) => sum + piece.length * times, 0) <= Spelling.LONGEST)) return null;
    return runs.flatMap(([piece, times]) => Array.from({ length: piece.length * times }, (_, at) => piece[at % piece.length]));
  }

  join(symbols) {
    return symbols.map((name) => this.spellings[this.numbers.get(name)] ?? name).join(this.separator);
  }

  /** The numbers of the symbols, up to the first that is unknown. */
  known(symbols) {
    const word = symbols.map((name) => this.numbers.get(name));
    return word.includes(undefined) ? word.slice(0, word.indexOf(undefined)) : word;
  }
}

/** Undoes the escapes of a quoted word. */
function unescaped(text) {
  const plain = (_, code, letter) => (code ? String.fromCodePoint(Math.min(parseInt(code, 16), 0x10ffff)) : ({ n: "\n", r: "\r", t: "\t", 0: "\0" }[letter] ?? letter));
  return text.replace(/\\(?:u\{([\da-f]+)\}|(.))/g, plain);
}

function isSameWord(one, other) {
  return one.length === other.length && one.every((name, at) => name === other[at]);
}
