// A network's neurons, each as a picture of its output, and its weights.

const [POSITIVE, NEGATIVE] = [0, 3]; // in PALETTE
const LABEL_ROOM = 26;
const MAX_CURVES = 48; // in a layer of a KAN; more would hide each other

/**
 * @param {Frame} frame
 * @param {Span} span
 * @param {number} count
 * @returns {Int8Array[]} that many equal parts of it
 */
function signedParts(frame, [start, end], count) {
  const size = (end - start) / count;
  return Array.from({ length: count }, (_, i) => new Int8Array(frame.bytes.buffer, start + i * size, size));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {Int8Array} levels
 * @param {((box: Box) => void)=} fill in place of a curve of the levels
 */
function drawTile(context, box, levels, fill) {
  const [x, y, side] = box;
  context.fillStyle = themeColour("panel");
  context.fillRect(...box);
  if (fill) {
    fill(box);
  } else {
    const curve = [...levels].map((level, i) => [x + side * i / (levels.length - 1), y + side * (0.5 - level / 290)]);
    strokeLine(context, curve, themeColour("accent"), 1.5);
  }
  Object.assign(context, { strokeStyle: themeColour("line"), lineWidth: 1 }).strokeRect(...box);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {NeuronColumn} column
 * @param {Box[]} from
 * @param {Box[]} to
 */
function drawEdges(context, frame, { weights, curves }, from, to) {
  const edges = from.flatMap(([x, y, side]) => to.map((end) => [[x + side, y + side / 2], [end[0], end[1] + end[2] / 2]]));
  const faint = themeColour("faint");
  edges.forEach((ends, i) => {
    const weight = weights ? weights[i] : 0.3;
    const strength = Math.tanh(Math.abs(weight) / 2);
    context.globalAlpha = weight === 0 ? 0 : 0.2 + 0.65 * strength;
    const colour = !weights || curves ? faint : PALETTE[weight > 0 ? POSITIVE : NEGATIVE];
    strokeLine(context, ends, colour, 0.5 + 3 * strength, weight < 0 ? [6, 3] : []);
  });
  context.globalAlpha = 1;
  if (!curves || edges.length > MAX_CURVES) return;
  // The edges lie furthest apart near the column that has more nodes.
  const along = from.length > to.length ? 0.3 : 0.7;
  const side = Math.min(0.6 * to[0][2], (0.9 * context.canvas.clientHeight) / edges.length);
  signedParts(frame, curves, edges.length).forEach((levels, i) => {
    const [x, y] = edges[i][0].map((start, axis) => start + along * (edges[i][1][axis] - start) - side / 2);
    drawTile(context, [x, y, side, side], levels);
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Frame} frame
 */
function drawNetwork(canvas, frame) {
  if (!frame.network) return;
  const { side: resolution, columns } = frame.network;
  const { context, width, height } = freshContext(canvas);
  const pitch = Math.min(90, height / Math.max(...columns.map(({ neurons }) => neurons)));
  const side = Math.min(0.86 * pitch, 56, (0.55 * width) / columns.length);
  const gap = (width - 2 * LABEL_ROOM - side) / (columns.length - 1);
  const boxes = columns.map(({ neurons }, c) => Array.from({ length: neurons }, (_, n) => {
    const spacing = Math.min(height / neurons, 1.5 * pitch);
    return /** @type {Box} */ ([LABEL_ROOM + c * gap, (height - side) / 2 + spacing * (n - (neurons - 1) / 2), side, side]);
  }));
  columns.forEach((column, c) => c > 0 && drawEdges(context, frame, column, boxes[c - 1], boxes[c]));
  columns.forEach(({ role, neurons, pictures }, c) => signedParts(frame, pictures, neurons).forEach((levels, n) => {
    const own = role === "classes" ? frame.colours[n] : role === "gate" ? 2 : undefined;
    const colourAt = (/** @type {number} */ pixel) => (own !== undefined ? own : levels[pixel] < 0 ? NEGATIVE : POSITIVE);
    const fill = (/** @type {Box} */ box) =>
      drawPixels(context, box, resolution, colourAt, (pixel) => 1.7 * Math.abs(levels[pixel]));
    drawTile(context, boxes[c][n], levels, levels.length > resolution ? fill : undefined);
    const [x, y] = boxes[c][n];
    Object.assign(context, { fillStyle: themeColour("ink"), textAlign: "center" });
    if (role === "inputs") context.fillText(neurons > 1 ? `x${"₁₂"[n]}` : "x", x - LABEL_ROOM / 2, y + side / 2);
    if (c === columns.length - 1) {
      context.fillText(role === "classes" ? "ABCD"[frame.colours[n]] : "ŷ", x + side + LABEL_ROOM / 2, y + side / 2);
    }
  }));
}
