// Numbers, symbols and outputs as people read them.

function grouped(count) {
  return count.toLocaleString("en");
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
  return seconds < 1 ? `${rounded(1000 * seconds, 2)} ms` : `${rounded(seconds, 3)} s`;
}

/** A symbol's name, with a sign for each character that cannot be seen. */
function visible(name) {
  return name.replaceAll(" ", "␣").replace(/\p{Cc}/gu, (it) => JSON.stringify(it).slice(1, -1));
}

/** An output as the verb of a sentence. JSON has `null` for a weight that is not finite. */
function verb(output) {
  if (typeof output === "boolean") return output ? "accepts" : "rejects";
  return `gives ${typeof output === "number" ? rounded(output) : (output ?? "no number")}`;
}

function verdict(subject, output) {
  const mood = output === true ? "good" : output === false ? "bad" : "";
  return html("span", { class: `verdict ${mood}` }, `${subject} `, html("b", {}, verb(output)));
}

/** Words are written as their characters if each symbol is one, and else with spaces. */
class Spelling {
  constructor(names) {
    this.names = names;
    this.numbers = new Map(names.map((name, number) => [name, number]));
    this.separator = names.every((name) => [...name].length === 1) ? "" : " ";
  }

  split(text) {
    return this.separator ? text.split(" ").filter(Boolean) : [...text];
  }

  join(symbols) {
    return symbols.join(this.separator);
  }

  /** The numbers of the symbols, up to the first that is unknown. */
  known(symbols) {
    const word = symbols.map((name) => this.numbers.get(name));
    return word.includes(undefined) ? word.slice(0, word.indexOf(undefined)) : word;
  }
}
