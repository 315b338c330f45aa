// One model of the Learn tab: its settings, its engine, and the pictures of its training.

class ModelCard {
  /**
   * @param {LearnTab} tab
   * @param {ModelChoice} choice it is changed in place
   */
  constructor(tab, choice) {
    this.tab = tab;
    this.choice = choice;
    this.engine = new Engine();
    const template = /** @type {HTMLTemplateElement} */ (byId("card"));
    this.element = byId("cards").appendChild(/** @type {HTMLElement} */ (template.content.children[0].cloneNode(true)));
    sayAll(this.element);
    /** @type {Frame | undefined} */
    this.frame = undefined;
    this.due = 0; // the units of training that the time so far calls for
    this.starts = 0; // the frames of an earlier start are dropped
    this.isStarting = false;
    this.hasFailed = false;
    this.plane = new Plane(this.canvas(".plane"), (x, y, isDragged) => tab.actAt(this, x, y, isDragged));
    this.chart = new LossChart(this.canvas(".losses"));
    const choices = playgroundData().models.map(({ name, title }) => /** @type {[string, Words]} */ ([name, title]));
    this.picker = addSelect(this.part(".picker"), word("model"), choices, choice.model.name, (name) => {
      this.choose(name);
      tab.changed([this]);
    });
    this.part(".byHand").onclick = () => this.explainStep();
    this.part(".remove").onclick = () => tab.removeCard(this);
    this.showChoice();
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** @param {string} selector */
  part(selector) {
    return /** @type {HTMLElement} */ (this.element.querySelector(selector));
  }

  /** @param {string} selector */
  canvas(selector) {
    return /** @type {HTMLCanvasElement} */ (this.part(selector));
  }

  /** @param {string} name */
  choose(name) {
    Object.assign(this.choice, chooseModel(name));
    this.showChoice();
  }

  showChoice() {
    this.picker.value = this.choice.model.name;
    say(this.part(".watch"), this.choice.model.whatToWatch);
    fillSettings(this.part(".options"), this.choice, () => this.tab.changed([this]));
  }

  /** While points are being drawn, restarts come faster than the engine answers, and only the last counts. */
  async restart() {
    const { tab } = this;
    const isRegression = tab.isRegression();
    playgroundData().models.forEach((model, i) => (this.picker.options[i].disabled = isRegression && !model.doesRegression));
    if (isRegression && !this.choice.model.doesRegression) this.choose("mlp");
    Object.assign(this, { starts: this.starts + 1, frame: undefined, due: 0 });
    Object.assign(this.plane, { points: tab.points, frame: undefined });
    if (this.isStarting) return this.plane.draw();
    this.isStarting = true;
    for (let asked = -1; asked !== this.starts; ) {
      asked = this.starts;
      this.chart.history = [];
      const lack = tab.lackOfPoints();
      if (lack) this.fail(lack);
      else await this.request({ action: "start", ...tab.trainingData(), model: this.choice.model.name,
        options: chosenOptions(this.choice) });
    }
    this.isStarting = false;
  }

  canAdvance() {
    return this.frame !== undefined && !this.frame.isFinished && !this.hasFailed;
  }

  /** @param {number} units it need not be a whole number */
  async advance(units) {
    if (!this.canAdvance()) return;
    const by = Math.floor((this.due += units));
    this.due -= by;
    if (by > 0) await this.request({ action: "advance", by });
  }

  /** @param {object} request one that gives a frame */
  async request(request) {
    const { starts } = this;
    try {
      const frame = await this.engine.ask(request);
      if (starts !== this.starts) return;
      Object.assign(this, { frame, hasFailed: false });
      this.plane.frame = frame;
      this.chart.add(frame);
      say(this.part(".problem"), "");
      this.draw();
    } catch (error) {
      if (starts === this.starts) this.fail(wordsOfError(error));
    }
  }

  /** @param {Words} words */
  fail(words) {
    this.hasFailed = true;
    say(this.part(".problem"), words);
    this.draw();
  }

  explainStep() {
    this.tab.pause();
    const next = async () => {
      await this.tab.step();
      this.explainStep();
    };
    const sheet = this.engine.ask({ action: "explainStep" });
    this.tab.viewer.show(sheet, "step.html", () => (this.canAdvance() ? next : undefined));
  }

  /** @param {Point} point */
  explainPoint(point) {
    if (!this.frame) return;
    this.tab.pause();
    this.tab.viewer.show(this.engine.ask({ action: "explainPoint", point }), "prediction.html");
  }

  draw() {
    const { frame } = this;
    /** @type {HTMLButtonElement} */ (this.part(".byHand")).disabled = !frame;
    this.element.classList.toggle("idle", !frame);
    this.plane.draw();
    if (!frame) return;
    say(this.part(".count"), filledIn(this.choice.model.count, frame.length));
    say(this.part(".epoch"), frame.isFinished ? word("finished") : frame.epoch ? word("epoch", frame.epoch) : "");
    say(this.part(".description"), frame.description);
    this.showScores(frame);
    this.part(".network").hidden = !frame.network;
    this.part(".tree").hidden = !frame.tree;
    this.element.classList.toggle("plain", !frame.network && !frame.tree);
    drawNetwork(this.canvas(".network"), frame);
    if (frame.tree) this.drawTree(frame.tree);
    this.chart.draw();
  }

  /** @param {Frame} frame */
  showScores({ lossName, losses, accuracies }) {
    say(this.part(".lossName"), lossName);
    [".training", ".test"].forEach((selector, part) => {
      this.part(selector).hidden = part >= losses.length;
      if (part >= losses.length) return;
      this.part(`${selector} b`).textContent = losses[part] < 1000 ? losses[part].toFixed(3) : losses[part].toExponential(1);
      say(this.part(`${selector} small`), accuracies ? word("accuracy", `${(100 * accuracies[part]).toFixed(1)}%`) : "");
    });
  }

  /** @param {Plot} plot */
  drawTree(plot) {
    const holder = this.part(".tree");
    holder.replaceChildren();
    const [, , width, height] = plot.box;
    const sheet = place(addElement(holder, "div"), [0, 0, width, height]);
    sheet.style.setProperty("zoom", String(Math.min(1.3, holder.clientWidth / width, holder.clientHeight / height)));
    new PlotView({ localize: localized, evaluate: Number, operands: () => [] }, plot, sheet).update(() => true);
  }

  close() {
    this.starts++;
    this.engine.close();
    this.element.remove();
  }
}
