// Curves, dots, bars and pictures. A point appears once its cells are filled in.

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE = ["#1f7fc4", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#b5a800", "#8c8c8c"];

const TRACES = ["none", "7 3", "2 2", "9 3 2 3", "14 3"];

/** @param {number} number from 1 */
function colourOf(number) {
  return PALETTE[number - 1] || `hsl(${(number * 137.5) % 360} ${45 + (number % 3) * 20}% ${42 + (number % 2) * 16}%)`;
}

const JOINED_MARKS = ["line", "latest_line", "path", "dashes", "contour", "cursor", "trace", "edge", "panel", "area"];
const NODE_RADIUS = 15;

/**
 * The cell that each linked shape stands for.
 * @type {WeakMap<Element, Cell>}
 */
const LINKED_CELLS = new WeakMap();

/** @param {number} value */
function briefNumber(value) {
  const size = Math.abs(value);
  return String(Number(value.toFixed(size < 1 ? 2 : size < 10 ? 1 : 0))).replace("-", "−");
}

class PlotView {
  /**
   * @param {PlotSource} sheet
   * @param {Plot} plot
   * @param {HTMLElement} holder of the plot's own size
   */
  constructor(sheet, plot, holder) {
    this.sheet = sheet;
    this.plot = plot;
    this.frame = 0;
    if (this.shown().picture.length > 0) this.canvas = place(addElement(holder, "canvas", "picture"), plot.area);
    const svg = place(addShape(holder, "svg", { class: "plot", "aria-hidden": "true" }), [0, 0, plot.box[2], plot.box[3]]);
    this.scales = addShape(svg, "g", {});
    this.marks = addShape(svg, "g", {});
    // A plot that mentions no cell need not be drawn again at every move of the pointer.
    this.mentionsCells = plot.series.some(({ points, value, links }) =>
      links || [value || 0, ...points.flat()].some((formula) => typeof formula !== "number"));
    this.isDrawn = false;
    this.drawScales();
    this.drawPicture();
  }

  /** @returns {PlotFrame} */
  shown() {
    const { plot } = this;
    if (!plot.frames) return plot;
    const frame = plot.frames[this.frame];
    return { ...(frame.picture.length > 0 ? frame : plot), title: frame.title, series: [...plot.series, ...frame.series] };
  }

  /** @param {number} frame */
  moveTo(frame) {
    Object.assign(this, { frame, isDrawn: false });
    if (this.plot.frames) this.drawPicture();
  }

  drawScales() {
    this.isDrawn = false;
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

  drawPicture() {
    const { canvas } = this;
    if (!canvas) return;
    const { picture, colours } = this.shown();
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
    const { box, area: [left, top, width, height], xAxis, yAxis, x, y } = this.plot;
    /** @type {(words: Words, attributes: Record<string, string | number>) => SVGElement} */
    const write = (words, attributes) =>
      Object.assign(addShape(svg, "text", { class: "tick", ...attributes }), { textContent: this.sheet.localize(words) });
    const rule = (/** @type {string} */ d) => this.canvas || addShape(svg, "path", { class: "rule", d });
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
   * @param {Cell} [current]
   * @param {Set<Cell>} operands of the current cell
   */
  update(isFilled, current, operands = new Set()) {
    if (this.isDrawn && !this.mentionsCells) return;
    this.isDrawn = true;
    const { sheet, marks } = this;
    /** @type {(formula: Formula) => number} */
    const known = (formula) => (sheet.operands(formula).every(isFilled) ? sheet.evaluate(formula) : NaN);
    // With several samples, the neurons show their values for the one that is being worked on.
    const holdsCurrent = (/** @type {Series} */ { mark, links = [] }) =>
      mark === "nodes" && links.some((link) => sheet.operands(link)[0] === current);
    const sample = current && this.plot.series.some(holdsCurrent) ? current.col : -1;
    const valueAmong = (/** @type {Cell[]} */ links) => {
      const cell = links.find(({ grid, col }) => grid === links[0].grid && col === sample);
      return cell && current && cell.grid.cols.total === current.grid.cols.total && isFilled(cell) ? cell.value : NaN;
    };
    const mentionsCurrent = (/** @type {Formula[]} */ point) =>
      point.some((formula) => sheet.operands(formula).some((cell) => cell === current));
    // A cell that moves every dot singles out none, and they keep their colours.
    const dots = this.plot.series.flatMap(({ mark, points }) => (JOINED_MARKS.includes(mark) ? [] : points));
    const movesAll = dots.length > 1 && dots.every(mentionsCurrent);
    marks.replaceChildren();
    for (const series of this.shown().series) {
      const { points, pointsPerFrame, colour } = series;
      const links = (series.links || []).flatMap((link) => sheet.operands(link));
      const group = addShape(marks, "g", colour > 0 ? { style: `--colour: ${colourOf(colour)}` } : {});
      if (links.length > 0) LINKED_CELLS.set(group, links[0]);
      group.classList.toggle("linked", links.length > 0);
      group.classList.toggle("lit", links.some((cell) => cell === current));
      group.classList.toggle("feeds", links.some((cell) => operands.has(cell)));
      const placed = points.slice(0, pointsPerFrame ? 1 + this.frame * pointsPerFrame : undefined)
        .map((point) => ({
          at: this.toPixels(known(point[0]), known(point[1])),
          isCurrent: mentionsCurrent(point),
        }))
        .filter(({ at }) => at.every(Number.isFinite));
      if (placed.length === 0) continue;
      const pixels = placed.map(({ at }) => at);
      const value =
        series.value !== undefined ? known(series.value) : series.mark === "nodes" ? valueAmong(links) : NaN;
      if (JOINED_MARKS.includes(series.mark)) this.drawLine(group, series, pixels, value);
      else if (series.mark === "spans") drawSpans(group, pixels);
      else for (const { at, isCurrent } of placed) this.drawMark(group, series.mark, at, isCurrent && !movesAll, value);
      if (pointsPerFrame) this.drawMark(group, "discs", pixels[pixels.length - 1], false, NaN);
    }
    for (const [across, up, words, leftAligned] of this.plot.annotations) {
      const [x, y] = this.toPixels(across, up);
      addShape(marks, "text", { class: leftAligned ? "tag starts" : "tag", x, y }).textContent = sheet.localize(words);
    }
  }

  /**
   * @param {SVGElement} group
   * @param {Series} series
   * @param {number[][]} pixels
   * @param {number} weight of an edge
   */
  drawLine(group, { mark, colour }, pixels, weight) {
    const points = pixels.map((at) => at.join()).join(" ");
    const line = addShape(mark === "latest_line" ? this.newClipArea() : group, "polyline", { class: mark, points });
    line.classList.toggle("coloured", colour > 0);
    if (mark === "trace") line.setAttribute("stroke-dasharray", TRACES[(colour - 1) % TRACES.length]);
    if (mark !== "edge") return;
    line.classList.toggle("positive", weight > 0);
    line.classList.toggle("negative", weight < 0);
    line.style.setProperty("--width", `${Number.isNaN(weight) ? 1.5 : 0.7 + 2.6 * Math.tanh(Math.abs(weight) / 2)}px`);
    addShape(group, "polyline", { class: "reach", points });
  }

  /**
   * @param {SVGElement} group
   * @param {string} mark
   * @param {number[]} at
   * @param {boolean} isCurrent
   * @param {number} value of a node
   */
  drawMark(group, mark, [x, y], isCurrent, value) {
    const look = isCurrent ? `${mark} current` : mark;
    if (mark === "bars") {
      const [zero] = this.toPixels(0, 0);
      const width = Math.max(Math.abs(x - zero), 1);
      addShape(group, "rect", { class: look, x: Math.min(x, zero), y: y - 7, width, height: 14 });
    } else if (mark === "crosses") {
      addShape(group, "path", { class: look, d: `M${x - 6} ${y - 6}l12 12m0 -12l-12 12` });
    } else if (mark === "nodes") {
      const state = Number.isNaN(value) ? "" : value === 0 ? "inactive" : "active";
      addShape(group, "circle", { class: `${look} ${state}`, cx: x, cy: y, r: NODE_RADIUS });
      if (!state) return;
      const text = briefNumber(value);
      addShape(group, "text", { class: text.length > 3 ? "value long" : "value", x, y }).textContent = text;
    } else {
      addShape(group, "circle", { class: look, cx: x, cy: y, r: 4 });
    }
  }
}

/**
 * @param {SVGElement} group
 * @param {number[][]} ends
 */
function drawSpans(group, ends) {
  for (let i = 0; i + 1 < ends.length; i += 2) {
    const [[from, y], [to]] = [ends[i], ends[i + 1]];
    const width = Math.max(Math.abs(to - from), 1);
    addShape(group, "rect", { class: "spans", x: Math.min(from, to), y: y - 8, width, height: 16 });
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
