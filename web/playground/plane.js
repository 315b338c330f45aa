// The plot of the points, over the model's answers.

const CURSOR_STEP = 0.1;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Each class has a shape as well as a colour: a circle, and then polygons.
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} label
 * @param {number} radius
 */
function traceMarker(context, x, y, label, radius) {
  const [corners, start] = [[24, 0], [4, 0.5], [3, 0], [4, 0]][label % 4];
  const reach = corners > 4 ? radius : 1.28 * radius;
  context.beginPath();
  for (let corner = start; corner < corners; corner++) {
    const angle = (2 * Math.PI * corner) / corners;
    context.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  context.closePath();
}

class Plane {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(x: number, y: number, isDragged: boolean) => void} act on a click, or on Enter
   */
  constructor(canvas, act) {
    this.canvas = canvas;
    this.cursor = [0, 0];
    /** @type {Point[]} */
    this.points = [];
    /** @type {Frame | undefined} */
    this.frame = undefined;
    const { extent } = playgroundData();
    const written = (/** @type {number} */ at) => Math.round(100 * Math.max(-extent, Math.min(extent, at))) / 100;
    const along = (/** @type {number} */ pixels) => written(extent * (2 * pixels / canvas.clientWidth - 1));
    const actAt = (/** @type {MouseEvent} */ { offsetX, offsetY }, /** @type {boolean} */ isDragged) =>
      act(along(offsetX), along(canvas.clientHeight - offsetY), isDragged);
    canvas.onclick = (event) => actAt(event, false);
    canvas.onpointermove = (event) => event.buttons === 1 && actAt(event, true);
    canvas.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (event.key === "Enter") act(this.cursor[0], this.cursor[1], false);
      else if (arrow) this.cursor = this.cursor.map((at, axis) => written(at + CURSOR_STEP * arrow[axis]));
      else return;
      event.preventDefault();
      this.draw();
    };
    canvas.onfocus = canvas.onblur = () => this.draw();
  }

  draw() {
    const { context, width } = freshContext(this.canvas);
    const { extent } = playgroundData();
    const at = (/** @type {number} */ x, /** @type {number} */ y) =>
      /** @type {[number, number]} */ ([(1 + x / extent) * width / 2, (1 - y / extent) * width / 2]);
    const { frame } = this;
    if (frame && "pixels" in frame.boundary) {
      const pixels = frame.bytes.subarray(...frame.boundary.pixels);
      drawPixels(context, [0, 0, width, width], frame.boundary.side, (pixel) => pixels[2 * pixel],
        (pixel) => 6.5 * Math.sqrt(pixels[2 * pixel + 1]));
    }
    this.drawTicks(context, at);
    this.drawPoints(context, at, Math.max(2.5, Math.min(width / 110, width / (5 * Math.sqrt(this.points.length)))));
    if (frame && "curve" in frame.boundary) {
      const { curve } = frame.boundary;
      strokeLine(context, curve.map((y, i) => [(i + 0.5) * width / curve.length, at(0, y)[1]]), PALETTE[3], 3);
    }
    const cross = (/** @type {number[]} */ [x, y], /** @type {string} */ colour, /** @type {number} */ lineWidth) => {
      strokeLine(context, [[x - 9, y], [x + 9, y]], colour, lineWidth);
      strokeLine(context, [[x, y - 9], [x, y + 9]], colour, lineWidth);
    };
    for (const centroid of (frame && frame.centroids) || []) cross(at(...centroid), themeColour("ink"), 4);
    if (this.canvas.matches(":focus-visible")) cross(at(this.cursor[0], this.cursor[1]), themeColour("accent"), 2);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {(x: number, y: number) => [number, number]} at
   */
  drawTicks(context, at) {
    const { extent } = playgroundData();
    const [left, bottom] = at(-extent, -extent);
    context.fillStyle = themeColour("faint");
    for (let tick = 1 - extent; tick < extent; tick++) {
      const [x, y] = at(tick, tick);
      strokeLine(context, [[x, bottom], [x, bottom - 4]], themeColour("faint"));
      strokeLine(context, [[left, y], [left + 4, y]], themeColour("faint"));
      Object.assign(context, { textAlign: "center" }).fillText(briefNumber(tick), x, bottom - 12);
      Object.assign(context, { textAlign: "left" }).fillText(briefNumber(tick), left + 7, y);
    }
    const [across, up] = this.frame && "curve" in this.frame.boundary ? ["x", "y"] : ["x₁", "x₂"];
    context.fillText(across, bottom - 18, bottom - 12);
    context.fillText(up, left + 7, 12);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {(x: number, y: number) => [number, number]} at
   * @param {number} radius
   */
  drawPoints(context, at, radius) {
    const { testRows = [], support = [], clusters } = /** @type {Partial<Frame>} */ (this.frame || {});
    const tests = new Set(testRows);
    const panel = themeColour("panel");
    this.points.forEach(([x, y, label], row) => {
      const colour = PALETTE[clusters ? clusters[row] : label];
      const isTest = tests.has(row);
      traceMarker(context, ...at(x, y), clusters ? 0 : label, isTest ? radius - 0.7 : radius);
      Object.assign(context, { fillStyle: isTest ? panel : colour, strokeStyle: isTest ? colour : panel });
      context.lineWidth = isTest ? 1.5 : 0.8;
      context.fill();
      context.stroke();
    });
    Object.assign(context, { strokeStyle: themeColour("ink"), lineWidth: 1 });
    for (const row of support) {
      traceMarker(context, ...at(this.points[row][0], this.points[row][1]), 0, radius + 3);
      context.stroke();
    }
  }
}
