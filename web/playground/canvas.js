// Drawing on a canvas.

/** @param {string} name one of the colours of page.css */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Clears a canvas, and returns a context that draws on it sharply in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const sizes = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (canvas.width !== sizes.width || canvas.height !== sizes.height) Object.assign(canvas, sizes);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  Object.assign(context, { font: "12px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
  return { context, width, height };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} points
 * @param {string} colour
 * @param {number[]} dashes
 */
function strokeLine(context, points, colour, lineWidth = 1, dashes = []) {
  Object.assign(context, { strokeStyle: colour, lineWidth });
  context.setLineDash(dashes);
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
  context.setLineDash([]);
}

const SCRATCH_CANVAS = document.createElement("canvas");
const PALETTE_CHANNELS = PALETTE.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));

/**
 * Stretches a square picture over a box.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {number} side
 * @param {(pixel: number) => number} colourAt a position in PALETTE
 * @param {(pixel: number) => number} opacityAt from 0 to 255
 */
function drawPixels(context, box, side, colourAt, opacityAt) {
  const image = new ImageData(side, side);
  for (let pixel = 0; pixel < side * side; pixel++) {
    const colour = PALETTE_CHANNELS[colourAt(pixel)];
    for (let c = 0; c < 3; c++) image.data[4 * pixel + c] = colour[c];
    image.data[4 * pixel + 3] = opacityAt(pixel);
  }
  Object.assign(SCRATCH_CANVAS, { width: side, height: side });
  /** @type {CanvasRenderingContext2D} */ (SCRATCH_CANVAS.getContext("2d")).putImageData(image, 0, 0);
  context.drawImage(SCRATCH_CANVAS, ...box);
}
