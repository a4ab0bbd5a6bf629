// Marks a word's path on the picture of an automaton.

class Stage {
  /** `onPick` gets the panel and the state that were clicked. */
  constructor(onPick) {
    this.onPick = onPick;
    this.viewport = new Viewport();
    this.nearby = html("div", { class: "nearby" });
    const control = (label, text, onclick) => html("button", { class: "zoom", "aria-label": label, title: label, onclick }, text);
    this.toggle = html("button", { onclick: () => this.#look(!this.isNearby) });
    this.element = html("div", { class: "stage" },
      this.viewport.element,
      this.nearby,
      html("div", { class: "controls" },
        control("Zoom out", "−", () => this.viewport.zoom(1 / 1.4)),
        control("Zoom in", "+", () => this.viewport.zoom(1.4)),
        control("Fit in view", "Fit", () => this.viewport.fit()),
        this.toggle));
  }

  /** With `isColoured` each state gets a colour of its own, and else it keeps the picture's. */
  show(view, machine, isColoured) {
    this.machine = machine;
    const picture = new DOMParser().parseFromString(view.svg, "image/svg+xml").documentElement;
    this.states = new Map();
    this.edges = new Map();
    this.marked = [];
    for (const group of picture.querySelectorAll("[data-panel]")) {
      const panel = Number(group.dataset.panel);
      for (const element of group.querySelectorAll("[data-state]")) {
        const place = { panel, state: Number(element.dataset.state) };
        const tint = element.querySelector(".tint");
        if (isColoured) tint.style.fill = colourOf(this.states.size);
        const colour = tint.style.fill || (element.matches(".accepting") ? "var(--accepting)" : "var(--faint)");
        this.states.set(`${panel} ${place.state}`, { element, colour });
        element.addEventListener("click", () => this.onPick(place));
      }
      for (const edge of group.querySelectorAll("[data-from]")) {
        this.edges.set(`${panel} ${edge.dataset.from} ${edge.dataset.to}`, edge);
      }
    }
    this.titles = [...picture.querySelectorAll(".title")].map((title) => title.textContent);
    this.viewport.show(picture);
    this.toggle.hidden = !view.panels;
    this.#look(Boolean(view.panels && picture.querySelector(".crowded")));
  }

  #look(isNearby) {
    this.isNearby = isNearby;
    this.element.classList.toggle("is-nearby", isNearby);
    this.toggle.textContent = isNearby ? "Show all states" : "Show nearby";
  }

  /** The element and colour of a state, if the picture has it. */
  find(place) {
    return place && this.states.get(`${place.panel} ${place.state}`);
  }

  /** The name of a state in that state's colour, or in grey if the picture leaves it out. */
  chip(place) {
    return chip(this.colour(place), this.name(place));
  }

  name(place) {
    return place.panel > 0 ? `${this.titles[place.panel]} ${this.shortName(place)}` : this.shortName(place);
  }

  shortName(place) {
    return !this.find(place) && this.machine.isSink(place) ? "sink" : `s${place.state}`;
  }

  colour(place) {
    return this.find(place)?.colour ?? "var(--faint)";
  }

  /** Marks the `steps` taken so far, and the `exits` from the last of them. */
  trace(steps, exits) {
    for (const element of this.marked.splice(0)) {
      if (element.matches(".added")) element.remove();
      element.classList.remove("on-path", "current", "exit", "last-live");
    }
    const { frame, weights } = steps.at(-1);
    if (weights) return this.#shade(weights);
    const added = new Map();
    for (const exit of exits) this.#mark(this.#edge(exit, added), "exit");
    for (const step of steps) {
      this.#mark(this.find(step.frame)?.element, "on-path");
      if (step.edge) this.#mark(this.#edge(step.edge, added), "on-path");
    }
    const current = this.find(frame)?.element;
    this.#mark(current, "current");
    const lastDrawn = steps.findLast((step) => this.find(step.frame));
    if (frame ? !current && this.machine.isSink(frame) : !steps.at(-1).output) this.#mark(this.find(lastDrawn?.frame)?.element, "last-live");
    if (current) this.viewport.reveal(current);
  }

  #mark(element, name) {
    if (!element) return;
    element.classList.add(name);
    this.marked.push(element);
  }

  #shade(weights) {
    const most = largest(weights.map(Math.abs));
    weights.forEach((weight, state) => {
      const tint = this.find({ panel: 0, state })?.element.querySelector(".tint");
      tint?.setAttribute("style", `fill:${colourOfSigned(weight / most)};fill-opacity:0.6`);
    });
  }

  /** The picture of a large automaton leaves most edges out, so they are added when needed. */
  #edge({ panel, from, to }, added) {
    const key = `${panel} ${from} ${to}`;
    const [source, target] = [from, to].map((state) => this.find({ panel, state })?.element);
    if (this.edges.has(key) || added.has(key) || !source || !target) return this.edges.get(key) ?? added.get(key);
    added.set(key, arrowBetween(source.querySelector("circle"), target.querySelector("circle")));
    source.parentNode.querySelector(".state").before(added.get(key));
    return added.get(key);
  }
}

function arrowBetween(source, target) {
  const [[x0, y0], [x1, y1]] = [source, target].map(({ cx, cy }) => [cx.baseVal.value, cy.baseVal.value]);
  const radius = target.r.baseVal.value;
  const length = Math.hypot(x1 - x0, y1 - y0);
  const bow = 2 / Math.sqrt(length);
  const [x, y] = length ? [(x0 + x1) / 2 + (y1 - y0) * bow, (y0 + y1) / 2 - (x1 - x0) * bow] : [x0 + 30, y0 - 60];
  const curve = length ? `Q${x},${y}` : `C${x0 - 30},${y} ${x},${y}`;
  const turn = `rotate(${(Math.atan2(y - y1, x - x1) * 180) / Math.PI})`;
  return svg("g", { class: "edge added" },
    svg("path", { d: `M${x0},${y0} ${curve} ${x1},${y1}` }),
    svg("polygon", { points: "0,0 9,4 9,-4", transform: `translate(${x1},${y1}) ${turn} translate(${radius})` }));
}
