// The training and test losses so far.

const MAX_LOSS_POINTS = 800;

class LossChart {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    /** @type {{ length: number, losses: number[] }[]} */
    this.history = [];
  }

  /** @param {Frame} frame */
  add({ length, losses }) {
    if (this.history.length >= MAX_LOSS_POINTS) {
      const grain = (2 * length) / MAX_LOSS_POINTS;
      this.history = this.history.filter((own, i, all) =>
        i === 0 || Math.floor(own.length / grain) > Math.floor(all[i - 1].length / grain));
    }
    this.history.push({ length, losses });
  }

  draw() {
    const { context, width, height } = freshContext(this.canvas);
    const { history } = this;
    if (history.length === 0) return;
    const [left, right, top, bottom] = [36, width - 6, 7, height - 17];
    const last = Math.max(2, history[history.length - 1].length);
    const most = Math.max(0.01, ...history.flatMap(({ losses }) => losses));
    strokeLine(context, [[left, top], [left, bottom], [right, bottom]], themeColour("line"));
    Object.assign(context, { fillStyle: themeColour("faint"), textAlign: "right" });
    context.fillText(most < 1000 ? briefNumber(most) : most.toExponential(0), left - 4, top);
    context.fillText("0", left - 4, bottom);
    context.fillText(last.toLocaleString("en"), right, bottom + 10);
    history[0].losses.forEach((_, part) => {
      const colour = themeColour(part === 0 ? "ink" : "edited");
      const points = history.map(({ length, losses }) =>
        [left + (right - left) * (length - 1) / (last - 1), bottom - (bottom - top) * losses[part] / most]);
      strokeLine(context, points, colour, 1.8, part === 0 ? [] : [5, 3]);
      const [x, y] = points[points.length - 1];
      traceMarker(context, x, y, 0, 3);
      Object.assign(context, { fillStyle: colour }).fill();
    });
  }
}
