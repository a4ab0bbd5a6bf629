// Marks a word's path on the picture of an automaton.

class Stage {
  #events = new EventTarget();

  /** `onPick` gets the panel and the state that were clicked. */
  constructor(spelling, onPick) {
    Object.assign(this, { spelling, onPick });
    this.viewport = new Viewport();
    this.nearby = html("div", { class: "nearby", tabindex: -1 });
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
    // These two views are drawn for the width that there is.
    const isStale = () => (this.isNearby || this.view?.matrices) && this.width !== this.element.clientWidth;
    new ResizeObserver(() => isStale() && requestAnimationFrame(() => this.#look(this.isNearby))).observe(this.element);
  }

  /** Calls `listener` when the "look" changes: what is shown of the same automaton, or how wide. */
  on(change, listener) {
    this.#events.addEventListener(change, listener);
  }

  /** With `isColoured` each state gets a colour of its own, and else that of its output. */
  show(view, machine, isColoured) {
    Object.assign(this, { view, machine, isColoured, path: null });
    this.toggle.hidden = !view.panels;
    this.#forget();
    this.#arrange(Boolean(view.panels) && view.isCrowded);
  }

  #look(isNearby) {
    if (this.view.matrices) this.#forget();
    this.#arrange(isNearby);
    this.trace(...this.path);
    this.#events.dispatchEvent(new Event("look"));
  }

  #arrange(isNearby) {
    Object.assign(this, { isNearby, width: this.element.clientWidth });
    this.element.classList.toggle("is-nearby", isNearby);
    this.toggle.textContent = isNearby ? "Show all states" : "Show nearby";
    this.isBySymbol = Boolean(this.view.matrices) && (this.view.isCrowded || !this.viewport.isLegible(this.view.size));
    // A large picture has tens of thousands of elements, so it is not built before it is shown.
    if (!isNearby && !this.isBySymbol && this.states.size === 0) {
      this.#draw(new DOMParser().parseFromString(this.view.svg, "image/svg+xml").documentElement);
    }
  }

  #forget() {
    Object.assign(this, { states: new Map(), edges: new Map(), marked: [] });
    fill(this.viewport.element);
  }

  #draw(picture) {
    this.#forget();
    for (const group of picture.querySelectorAll("[data-panel]")) {
      const panel = Number(group.dataset.panel);
      for (const element of group.querySelectorAll("[data-state]")) {
        const place = { panel, state: Number(element.dataset.state) };
        if (this.view.panels) element.querySelector(".tint").style.fill = this.colour(place);
        this.states.set(`${panel} ${place.state}`, element);
        element.addEventListener("click", () => this.onPick(place));
      }
      for (const edge of group.querySelectorAll("[data-from]")) {
        this.edges.set(`${panel} ${edge.dataset.from} ${edge.dataset.to}`, edge);
      }
    }
    this.viewport.show(picture);
  }

  /** What is left out of the picture, and how to read the rest. */
  notes() {
    if (this.isNearby) return [`Of ${counted(this.view.states, "state")}, only the word's last few and those that can follow are drawn.`];
    if (this.isBySymbol) return [SYMBOL_PICTURE_NOTE];
    const { kind, states, notes } = this.view;
    const sinks = kind === "dfa" ? Array.from({ length: states }, (_, state) => this.isLeftOut({ panel: 0, state })).filter(Boolean).length : 0;
    const count = `Of ${counted(states, "state")}, ${grouped(sinks)} ${sinks === 1 ? "is a sink, which rejects" : "are sinks, which reject"} whatever follows.`;
    return sinks > 0 ? [count, ...notes] : notes;
  }

  /** The element of a state, if the picture is built and has it. */
  find(place) {
    return place && this.states.get(`${place.panel} ${place.state}`);
  }

  /** The name of a state with any counts, in that state's colour. */
  chip(place) {
    const counts = place.counts?.length && !this.machine.isSink(place) ? ` [${place.counts.join(", ")}]` : "";
    return chip(this.colour(place), this.name(place) + counts);
  }

  name(place) {
    const brackets = place.panel > 0 && this.view.panels[place.panel].brackets;
    const procedure = brackets ? `${brackets.map((it) => visible(this.spelling.names[it])).join("…")} ` : "";
    return procedure + this.shortName(place);
  }

  shortName(place) {
    return this.isLeftOut(place) ? "sink" : `s${place.state}`;
  }

  /** A picture has the start, and the states that can still accept. */
  isLeftOut(place) {
    return !place || (place.state > 0 && this.machine.isSink(place));
  }

  colour(place) {
    if (this.isLeftOut(place)) return "var(--faint)";
    const { panels } = this.view;
    const { outputs, classes } = panels[place.panel];
    if (this.isColoured) return colourOf(panels.slice(0, place.panel).reduce((sum, it) => sum + it.outputs.length, place.state));
    if (classes) return colourOf(outputs[place.state]);
    return outputs[place.state] ? "var(--accepting)" : "var(--faint)";
  }

  /** Marks the `steps` taken so far, the last of them on `symbol`, and the `exits` from there. */
  trace(steps, exits, symbol) {
    this.path = [steps, exits, symbol];
    if (this.isNearby) return;
    if (this.isBySymbol) this.#draw(symbolPicture(this.view, this.spelling, symbol, steps, this.viewport.room()));
    for (const element of this.marked.splice(0)) {
      if (element.matches(".added")) element.remove();
      element.classList.remove("on-path", "current", "exit", "last-live");
    }
    const { frame, weights } = steps.at(-1);
    if (weights) return this.#shade(weights);
    const added = new Map();
    for (const exit of exits) this.#mark(this.#edge(exit, added), "exit");
    for (const step of steps) {
      this.#mark(this.find(step.frame), "on-path");
      if (step.edge) this.#mark(this.#edge(step.edge, added), "on-path");
    }
    const current = this.find(frame);
    this.#mark(current, "current");
    const lastDrawn = this.find(steps.findLast((step) => this.find(step.frame))?.frame);
    if (frame ? !current && this.machine.isSink(frame) : !steps.at(-1).output) this.#mark(lastDrawn, "last-live");
    if (lastDrawn) this.viewport.reveal(lastDrawn);
  }

  #mark(element, name) {
    if (!element || element.classList.contains(name)) return;
    element.classList.add(name);
    this.marked.push(element);
  }

  #shade(weights) {
    const most = largest(weights.map(Math.abs));
    weights.forEach((weight, state) => {
      const tint = this.find({ panel: 0, state })?.querySelector(".tint");
      tint?.setAttribute("style", `fill:${colourOfSigned(weight / most)};fill-opacity:0.6`);
    });
  }

  /** The picture of a large automaton leaves most edges out, so they are added when needed. */
  #edge({ panel, from, to }, added) {
    const key = `${panel} ${from} ${to}`;
    const [source, target] = [from, to].map((state) => this.find({ panel, state }));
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
