// Curves, dots, bars and pictures. A point appears once its cells are filled in.

class PlotView {
  /**
   * @param {Sheet} sheet
   * @param {Plot} plot
   * @param {HTMLElement} page
   */
  constructor(sheet, plot, page) {
    this.sheet = sheet;
    this.plot = plot;
    if (plot.picture.length > 0) this.drawPicture(place(addElement(page, "canvas", "picture"), plot.box));
    const svg = place(addShape(page, "svg", { class: "plot", "aria-hidden": "true" }), plot.box);
    if (plot.axes) this.drawAxes(svg);
    this.marks = addShape(svg, "g", {});
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  toPixels(x, y) {
    const { box, axes, x: [left, right], y: [bottom, top] } = this.plot;
    const [side, above, below] = axes ? [8, 6, 16] : [0, 0, 0];
    return [
      side + ((x - left) / (right - left)) * (box[2] - 2 * side),
      above + ((y - top) / (bottom - top)) * (box[3] - above - below),
    ];
  }

  /** @param {HTMLCanvasElement} canvas */
  drawPicture(canvas) {
    const { picture } = this.plot;
    const image = new ImageData(picture[0].length, picture.length);
    picture.flat().forEach((ink, pixel) => image.data.set([0, 0, 0, ink], 4 * pixel));
    canvas.width = image.width;
    canvas.height = image.height;
    /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")).putImageData(image, 0, 0);
  }

  /** @param {SVGElement} svg */
  drawAxes(svg) {
    const { box, x, y } = this.plot;
    const [left, bottom] = this.toPixels(x[0], y[0]);
    const [right, top] = this.toPixels(x[1], y[1]);
    const [x0, y0] = this.toPixels(0, 0);
    addShape(svg, "path", { class: "axis", d: `M${left} ${y0}H${right}M${x0} ${top}V${bottom}` });
    for (const [value, across, down, anchor] of /** @type {const} */ ([
      [x[0], 0, box[3] - 2, "start"],
      [x[1], box[2], box[3] - 2, "end"],
      x0 < box[2] / 3 ? [y[1], x0 + 4, top + 5, "start"] : [y[1], x0 - 4, top + 5, "end"],
    ])) {
      addShape(svg, "text", { x: across, y: down, "text-anchor": anchor }).textContent = shortNumber(value);
    }
  }

  /**
   * @param {(cell: Cell) => boolean} isFilled
   * @param {Cell | undefined} current
   */
  update(isFilled, current) {
    const { sheet, marks } = this;
    marks.replaceChildren();
    for (const { mark, points } of this.plot.series) {
      const placed = points
        .map((point) => ({
          cells: point.flatMap((formula) => sheet.operands(formula)),
          at: this.toPixels(sheet.evaluate(point[0]), sheet.evaluate(point[1])),
        }))
        .filter(({ cells, at }) => cells.every(isFilled) && at.every(Number.isFinite));
      if (["line", "latest_line", "path"].includes(mark)) {
        if (placed.length === 0) continue;
        if (mark === "latest_line") for (const old of marks.querySelectorAll(".latest_line")) old.remove();
        addShape(marks, "polyline", { class: mark, points: placed.map(({ at }) => at.join()).join(" ") });
        continue;
      }
      for (const { cells, at: [x, y] } of placed) {
        const look = current && cells.includes(current) ? `${mark} current` : mark;
        if (mark !== "bars") addShape(marks, "circle", { class: look, cx: x, cy: y, r: 3.5 });
        else addShape(marks, "rect", { class: look, x: 0, y: y - 7, width: Math.max(x, 1), height: 14 });
      }
    }
    for (const [across, up, words] of this.plot.tags) {
      const [x, y] = this.toPixels(across, up);
      addShape(marks, "text", { class: "tag", x, y }).textContent = sheet.say(words);
    }
  }
}
