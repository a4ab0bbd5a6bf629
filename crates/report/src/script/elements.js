// Builds elements. Children that are strings become text nodes, so they never turn into markup.

function html(tag, attributes, ...children) {
  return furnished(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return furnished(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function furnished(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces the children. Nested lists are flattened, and `null`, `undefined` and `false` dropped. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

function card(title, caption, ...body) {
  return html("section", { class: "card", "aria-label": title },
    html("h2", {}, title),
    caption && html("p", { class: "caption" }, caption),
    body);
}

function tile(label, value, detail, mood = "") {
  return html("div", { class: `tile ${mood}` },
    html("dt", {}, label),
    html("dd", { class: "figure" }, value),
    html("dd", { class: "caption" }, detail));
}

function table(headings, rows) {
  return html("table", {},
    html("thead", {}, html("tr", {}, headings.map((it) => html("th", { scope: "col" }, it)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map((it) => html("td", {}, it))))));
}

/** A table that scrolls. On a phone each row becomes a block, with a heading before each cell. */
function records(headings, rows) {
  const element = table(headings, rows);
  for (const cell of element.querySelectorAll("td")) cell.dataset.heading = headings[cell.cellIndex];
  return html("div", { class: "scrolling records", tabindex: 0 }, element);
}

/** A bar that is filled to `share`, beside its figure. */
function meter(share, text) {
  return html("span", { class: "meter" },
    html("span", { class: "track" }, html("span", { style: `width:${100 * share}%` })),
    html("span", {}, text));
}

function chip(colour, ...children) {
  return html("span", { class: "chip", style: `--colour:${colour}` }, children);
}

/** Copies what `text` then gives. Where a page may not write to the clipboard, it says so. */
function copyButton(label, text) {
  const say = (words) => {
    button.textContent = words;
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  const copy = async () => navigator.clipboard.writeText(text());
  const onclick = () => copy().then(() => say("Copied"), () => say("Not allowed"));
  const button = html("button", { class: "copy", title: label, "aria-live": "polite", onclick }, "Copy");
  return button;
}

/** Calls `draw` once, when `element` comes into view, gets the focus or is printed. */
function whenSeen(element, draw) {
  const once = () => {
    observer.disconnect();
    removeEventListener("beforeprint", once);
    if (!isDrawn) draw();
    isDrawn = true;
  };
  let isDrawn = false;
  // It waits for the browser to be idle, so that what is already there is painted first.
  const later = () => (window.requestIdleCallback ? requestIdleCallback(once, { timeout: 500 }) : setTimeout(once, 50));
  const observer = new IntersectionObserver((entries) => entries.some((it) => it.isIntersecting) && later());
  observer.observe(element);
  addEventListener("beforeprint", once);
  element.addEventListener("focus", once);
  return element;
}

/** Steps of the golden angle keep neighbours far apart in hue. */
function colourOf(index) {
  return `oklch(0.7 0.15 ${(255 + 137.508 * index) % 360})`;
}

/** Red below zero and blue above, the stronger the nearer `share` is to ±1. */
function colourOfSigned(share) {
  const strength = Math.round(100 * Math.min(1, Math.abs(share) || 0));
  return `color-mix(in oklab, var(${share < 0 ? "--negative" : "--positive"}) ${strength}%, var(--sunken))`;
}

function largest(numbers) {
  return numbers.reduce((most, number) => Math.max(most, number), -Infinity);
}

function smallest(numbers) {
  return numbers.reduce((least, number) => Math.min(least, number), Infinity);
}
