// Curves, dots, bars and pictures. A point appears once its cells are filled in.

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE = ["#1f7fc4", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#b5a800", "#8c8c8c"];

const TRACES = ["none", "7 3", "2 2", "9 3 2 3", "14 3"];

/** @param {number} number from 1 */
function colourOf(number) {
  return PALETTE[number - 1] || `hsl(${(number * 137.5) % 360} ${45 + (number % 3) * 20}% ${42 + (number % 2) * 16}%)`;
}

class PlotView {
  /**
   * @param {PlotSource} sheet
   * @param {Plot} plot
   * @param {HTMLElement} page
   */
  constructor(sheet, plot, page) {
    this.sheet = sheet;
    this.plot = plot;
    const { box, area } = plot;
    if (plot.picture.length > 0) {
      this.drawPicture(place(addElement(page, "canvas", "picture"), [box[0] + area[0], box[1] + area[1], area[2], area[3]]));
    }
    const svg = place(addShape(page, "svg", { class: "plot", "aria-hidden": "true" }), plot.box);
    this.scales = addShape(svg, "g", {});
    this.marks = addShape(svg, "g", {});
    this.drawScales();
  }

  drawScales() {
    this.scales.replaceChildren();
    if (this.plot.axes) this.drawOriginAxes(this.scales);
    if (this.plot.xAxis.ticks.length > 0) this.drawTickAxes(this.scales);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  toPixels(x, y) {
    const { area, x: [left, right], y: [bottom, top] } = this.plot;
    return [area[0] + ((x - left) / (right - left)) * area[2], area[1] + ((y - top) / (bottom - top)) * area[3]];
  }

  /** @param {HTMLCanvasElement} canvas */
  drawPicture(canvas) {
    const { picture, colours } = this.plot;
    canvas.width = picture[0].length;
    canvas.height = picture.length;
    canvas.classList.toggle("coloured", colours.length > 0);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    picture.forEach((line, y) =>
      line.forEach((ink, x) => {
        pen.fillStyle = colours.length > 0 ? colourOf(colours[y][x]) : "#000";
        pen.globalAlpha = ink / 255;
        pen.fillRect(x, y, 1, 1);
      }),
    );
  }

  /** @param {SVGElement} svg */
  drawTickAxes(svg) {
    const { box, area: [left, top, width, height], xAxis, yAxis, picture, x, y } = this.plot;
    /** @type {(words: Words, attributes: Record<string, string | number>) => SVGElement} */
    const write = (words, attributes) =>
      Object.assign(addShape(svg, "text", { class: "tick", ...attributes }), { textContent: this.sheet.localize(words) });
    const rule = (/** @type {string} */ d) => picture.length > 0 || addShape(svg, "path", { class: "rule", d });
    for (const [at, words] of xAxis.ticks) {
      const [pixel] = this.toPixels(at, y[0]);
      rule(`M${pixel} ${top}v${height}`);
      write(words, { x: pixel, y: top + height + 11 });
    }
    for (const [at, words] of yAxis.ticks) {
      const [, pixel] = this.toPixels(x[0], at);
      rule(`M${left} ${pixel}h${width}`);
      cutToFit(write(words, { x: left - 5, y: pixel, class: "tick vertical" }), left - 5);
    }
    addShape(svg, "path", { class: "axis", d: `M${left} ${top}v${height}h${width}` });
    cutToFit(write(xAxis.name, { x: left + width / 2, y: box[3] - 10 }), width);
    cutToFit(write(yAxis.name, { transform: `translate(8 ${top + height / 2}) rotate(-90)` }), height);
  }

  /** @param {SVGElement} svg */
  drawOriginAxes(svg) {
    const { box, x, y } = this.plot;
    const [left, bottom] = this.toPixels(x[0], y[0]);
    const [right, top] = this.toPixels(x[1], y[1]);
    const [x0, y0] = this.toPixels(0, 0);
    addShape(svg, "path", { class: "axis", d: `M${left} ${y0}H${right}M${x0} ${top}V${bottom}` });
    for (const [value, across, down, anchor] of /** @type {[number, number, number, string][]} */ ([
      [x[0], 0, box[3] - 2, "start"],
      [x[1], box[2], box[3] - 2, "end"],
      x0 < box[2] / 3 ? [y[1], x0 + 4, top + 5, "start"] : [y[1], x0 - 4, top + 5, "end"],
    ])) {
      addShape(svg, "text", { x: across, y: down, "text-anchor": anchor }).textContent = shortNumber(value);
    }
  }

  // Replaces the nested SVG that clips a line at the plot's edge.
  newClipArea() {
    const [x, y, width, height] = this.plot.area;
    for (const old of this.marks.querySelectorAll("svg")) old.remove();
    return addShape(this.marks, "svg", { x, y, width, height, viewBox: this.plot.area.join(" ") });
  }

  /**
   * @param {(cell: Cell) => boolean} isFilled
   * @param {Cell | undefined} current
   */
  update(isFilled, current) {
    const { sheet, marks } = this;
    const [zero] = this.toPixels(0, 0);
    marks.replaceChildren();
    for (const { mark, points, colour } of this.plot.series) {
      /** @type {Record<string, string>} */
      const paint = colour > 0 ? { style: `--colour: ${colourOf(colour)}` } : {};
      if (mark === "trace") paint["stroke-dasharray"] = TRACES[(colour - 1) % TRACES.length];
      const placed = points
        .map((point) => ({
          cells: point.flatMap((formula) => sheet.operands(formula)),
          at: this.toPixels(sheet.evaluate(point[0]), sheet.evaluate(point[1])),
        }))
        .filter(({ cells, at }) => cells.every(isFilled) && at.every(Number.isFinite));
      if (["line", "latest_line", "path", "dashes", "trace", "area"].includes(mark)) {
        if (placed.length === 0) continue;
        const holder = mark === "latest_line" ? this.newClipArea() : marks;
        addShape(holder, "polyline", { class: mark, ...paint, points: placed.map(({ at }) => at.join()).join(" ") });
        continue;
      }
      if (mark === "spans") {
        for (let i = 0; i + 1 < placed.length; i += 2) {
          const [[from, y], [to]] = [placed[i].at, placed[i + 1].at];
          const span = { x: Math.min(from, to), y: y - 8, width: Math.max(Math.abs(to - from), 1), height: 16 };
          addShape(marks, "rect", { class: mark, ...paint, ...span });
        }
        continue;
      }
      for (const { cells, at: [x, y] } of placed) {
        const look = current && cells.includes(current) ? `${mark} current` : mark;
        const bar = { x: Math.min(x, zero), y: y - 7, width: Math.max(Math.abs(x - zero), 1), height: 14 };
        if (mark === "bars") addShape(marks, "rect", { class: look, ...bar });
        else addShape(marks, "circle", { class: look, ...paint, cx: x, cy: y, r: 3.5 });
      }
    }
    for (const [across, up, words, leftAligned] of this.plot.annotations) {
      const [x, y] = this.toPixels(across, up);
      addShape(marks, "text", { class: leftAligned ? "tag starts" : "tag", x, y }).textContent = sheet.localize(words);
    }
  }
}

/**
 * Ends a text that is too long with an ellipsis, and keeps all of it as a tooltip.
 * @param {SVGElement} element
 * @param {number} width
 */
function cutToFit(element, width) {
  const whole = element.textContent || "";
  const letters = [...whole];
  // The layout only estimates widths, so a text that nearly fits is squeezed.
  const length = /** @type {SVGTextElement} */ (element).getComputedTextLength();
  if (length > width && length < 1.4 * width) {
    element.setAttribute("textLength", String(width));
    element.setAttribute("lengthAdjust", "spacingAndGlyphs");
    return;
  }
  while (letters.length > 1 && /** @type {SVGTextElement} */ (element).getComputedTextLength() > width) {
    letters.pop();
    element.textContent = `${letters.join("")}…`;
  }
  if (element.textContent !== whole) addShape(element, "title", {}).textContent = whole;
}
