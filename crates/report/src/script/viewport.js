// Pans and zooms a picture, by pointer and by keyboard.

class Viewport {
  static LARGEST_FIT = 1.6;
  /** At this scale a label is 9 pixels high. A picture that would fit only below it opens cut off. */
  static LEGIBLE = 0.75;
  /** Below this scale, text only slows the drawing. */
  static SMALLEST_WITH_TEXT = 0.3;
  /** A crowded picture of more states than this opens whole, as no part of it says much. */
  static MOST_READ = 200;

  constructor() {
    this.element = html("div", {
      class: "viewport",
      tabindex: 0,
      role: "application",
      "aria-label": "The automaton. Arrow keys pan, plus and minus zoom, and 0 fits it in view.",
      onkeydown: (event) => this.#press(event),
      onpointermove: (event) => this.#drag(event),
      onpointerdown: (event) => (this.grip = { x: event.clientX, y: event.clientY }),
      onwheel: (event) => this.#roll(event),
    });
    const refresh = () => this.element.firstChild && this.element.clientWidth && (this.isFitted ? this.fit() : this.#apply());
    new ResizeObserver(refresh).observe(this.element);
    addEventListener("beforeprint", () => this.element.firstChild && this.element.clientWidth && this.fit());
  }

  /** Its width and height. */
  room() {
    return [this.element.clientWidth, this.element.clientHeight];
  }

  /** Whether the labels of a picture of this size can be read when all of it is in view. */
  isLegible(size) {
    return this.room().every((room, axis) => room >= Viewport.LEGIBLE * size[axis]);
  }

  show(picture) {
    this.picture = picture;
    this.size = { x: picture.width.baseVal.value, y: picture.height.baseVal.value };
    fill(this.element, picture);
    this.fit();
    if (this.scale < Viewport.LEGIBLE && picture.querySelectorAll(".crowded .state").length <= Viewport.MOST_READ) {
      this.zoom(Viewport.LEGIBLE / this.scale);
      this.#moveWithin({ x: 0, y: this.centre.y });
    }
  }

  fit() {
    const { clientWidth, clientHeight } = this.element;
    this.fittingScale = Math.min(clientWidth / this.size.x, clientHeight / this.size.y, Viewport.LARGEST_FIT) || 1;
    this.scale = this.fittingScale;
    this.centre = { x: this.size.x / 2, y: this.size.y / 2 };
    this.#apply();
    this.isFitted = true;
  }

  /** Zooms around a point that is `offset` pixels from the middle. */
  zoom(factor, offset = { x: 0, y: 0 }) {
    const scale = Math.min(Math.max(this.scale * factor, this.fittingScale / 2), 5);
    const shift = 1 - this.scale / scale;
    this.centre = { x: this.centre.x + (offset.x * shift) / this.scale, y: this.centre.y + (offset.y * shift) / this.scale };
    this.scale = scale;
    this.#apply();
  }

  pan(x, y) {
    this.centre = { x: this.centre.x + x / this.scale, y: this.centre.y + y / this.scale };
    this.#apply();
  }

  /** Brings an element of the picture to the middle, if it is out of view. */
  reveal(element) {
    if (this.isFitted) return;
    const [box, frame] = [element, this.element].map((it) => it.getBoundingClientRect());
    if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) {
      const { x, y } = this.#offset(box.x + box.width / 2, box.y + box.height / 2);
      this.#moveWithin({ x: this.centre.x + x / this.scale, y: this.centre.y + y / this.scale });
    }
  }

  /** Centres as near to `goal` as leaves no empty space at an edge. */
  #moveWithin(goal) {
    const [width, height] = this.room().map((room) => room / this.scale);
    const within = (value, size, seen) => (seen >= size ? size / 2 : Math.max(seen / 2, Math.min(value, size - seen / 2)));
    this.centre = { x: within(goal.x, this.size.x, width), y: within(goal.y, this.size.y, height) };
    this.#apply();
  }

  #offset(x, y) {
    const frame = this.element.getBoundingClientRect();
    return { x: x - frame.x - frame.width / 2, y: y - frame.y - frame.height / 2 };
  }

  #apply() {
    const [width, height] = [this.element.clientWidth / this.scale, this.element.clientHeight / this.scale];
    this.picture.setAttribute("viewBox", [this.centre.x - width / 2, this.centre.y - height / 2, width, height].join(" "));
    this.picture.classList.toggle("far", this.scale < Viewport.SMALLEST_WITH_TEXT);
    this.element.classList.toggle("is-cut", this.scale > 1.01 * this.fittingScale);
    this.isFitted = false;
  }

  #press(event) {
    const stride = 80;
    const action = {
      ArrowLeft: () => this.pan(-stride, 0),
      ArrowRight: () => this.pan(stride, 0),
      ArrowUp: () => this.pan(0, -stride),
      ArrowDown: () => this.pan(0, stride),
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  #drag({ buttons, clientX, clientY, pointerId }) {
    if (buttons !== 1) this.grip = null;
    if (!this.grip) return;
    const [x, y] = [this.grip.x - clientX, this.grip.y - clientY];
    // A click that trembles is still a click. Once the pointer is captured, it is not.
    if (Math.hypot(x, y) < 4 && !this.element.hasPointerCapture(pointerId)) return;
    this.element.setPointerCapture(pointerId);
    this.grip = { x: clientX, y: clientY };
    this.pan(x, y);
  }

  /** The wheel scrolls the page until the picture has the focus. A pinch comes with Ctrl. */
  #roll(event) {
    if (!event.ctrlKey && document.activeElement !== this.element) return;
    event.preventDefault();
    const turn = Math.max(-30, Math.min(30, event.deltaY));
    this.zoom(Math.exp(-turn / 120), this.#offset(event.clientX, event.clientY));
  }
}
