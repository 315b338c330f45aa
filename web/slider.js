// Moves a section's plots through the frames that the engine computed for them.

class FrameSlider {
  /**
   * @param {Sheet} sheet
   * @param {NonNullable<Section["slider"]>} slider
   * @param {HTMLElement} holder
   * @param {(frame: number) => void} moved
   */
  constructor(sheet, { stops, firstShown }, holder, moved) {
    this.sheet = sheet;
    this.stops = stops;
    this.moved = moved;
    /** @type {number | undefined} */
    this.timer = undefined;
    const controls = addElement(holder, "div", "slider");
    this.button = addElement(controls, "button");
    this.input = Object.assign(addElement(controls, "input"), { type: "range", max: stops.length - 1, value: firstShown });
    this.label = addElement(controls, "output");
    this.button.onclick = () => (this.timer === undefined ? this.animate() : this.stop());
    this.input.oninput = () => {
      this.stop();
      this.moveTo(this.input.valueAsNumber);
    };
    // After a drag, the arrow keys should turn the steps again.
    this.input.onpointerup = () => setTimeout(() => this.input.blur());
  }

  write() {
    const stop = this.sheet.localize(this.stops[this.input.valueAsNumber]);
    this.label.textContent = stop;
    for (const attribute of ["aria-label", "aria-valuetext"]) this.input.setAttribute(attribute, stop);
    this.button.textContent = this.sheet.word(this.timer === undefined ? "animate" : "pause");
  }

  /** @param {number} frame */
  moveTo(frame) {
    this.input.valueAsNumber = frame;
    this.write();
    this.moved(frame);
  }

  /**
   * False at either end.
   * @param {number} direction
   */
  advance(direction) {
    const frame = this.input.valueAsNumber + direction;
    if (frame in this.stops) this.moveTo(frame);
    return frame in this.stops;
  }

  /** How long a frame stays, in milliseconds. */
  delay() {
    return Math.min(1200, 7000 / this.stops.length);
  }

  animate() {
    const tick = () => {
      if (this.advance(1)) this.timer = setTimeout(tick, this.delay());
      else this.stop();
    };
    this.timer = setTimeout(tick, this.delay());
    this.moveTo(0);
  }

  stop() {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.write();
  }
}
