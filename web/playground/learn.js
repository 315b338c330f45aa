// The Learn tab: the points, and the clock that trains the models on them.

const ERASER_RADIUS = 0.25;
const DRAG_SPACING = 0.18;
// A slow model then trains less each second, and its frames stay short.
const MAX_FRAME_SECONDS = 0.05;

class LearnTab {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.scene = sceneInAddress();
    /** @type {ModelCard[]} */
    this.cards = [];
    /** @type {Point[]} */
    this.points = [];
    this.isPlaying = false;
    this.isTicking = false;
    this.panel = new DataPanel(this);
    byId("play").onclick = () => (this.isPlaying ? this.pause() : this.play());
    byId("restart").onclick = () => this.changed();
    byId("step").onclick = () => this.step();
    byId("secondModel").onclick = () => {
      const choice = chooseModel(this.scene.choices[0].model.name === "svm" ? "mlp" : "svm");
      this.scene.choices.push(choice);
      this.cards.push(new ModelCard(this, choice));
      this.changed();
      this.cards[1].picker.focus();
    };
  }

  /** Shows the scene that the address describes. */
  async open() {
    this.pause();
    for (const card of this.cards) card.close();
    this.scene = sceneInAddress();
    this.cards = this.scene.choices.map((choice) => new ModelCard(this, choice));
    await this.usePoints(this.scene.drawn || (await this.makePoints(this.scene.recipe)));
  }

  /**
   * @param {Options} recipe
   * @returns {Promise<Point[]>}
   */
  async makePoints({ data, points, classes, noise, seed }) {
    const numbers = { count: Number(points), classes: Number(classes), noise: Number(noise), seed: Number(seed) };
    return (await this.cards[0].engine.ask({ action: "points", shape: data, ...numbers })).points;
  }

  /** @param {Options} changes */
  async changeRecipe(changes) {
    const recipe = Object.assign(this.scene.recipe, changes);
    // A new seed also gives drawn points another split, and other initial weights.
    if (!("seed" in changes)) this.scene.drawn = undefined;
    await this.usePoints(this.scene.drawn || (await this.makePoints(recipe)));
  }

  /** @param {Point[]} points */
  usePoints(points) {
    this.points = points;
    this.panel.show();
    return this.changed();
  }

  /** @param {Point[]} points */
  useDrawn(points) {
    this.usePoints((this.scene.drawn = points));
  }

  /** Trains these models again from the start. */
  async changed(cards = this.cards) {
    byId("cards").classList.toggle("two", this.cards.length > 1);
    byId("secondModel").hidden = this.cards.length > 1;
    // Two models start together, so that their steps can be compared.
    await Promise.all((this.cards.length > 1 ? this.cards : cards).map((card) => card.restart()));
    if (!byId("learn").hidden) writeAddress(this.scene);
  }

  /** @param {ModelCard} card */
  removeCard(card) {
    card.close();
    this.cards = this.cards.filter((own) => own !== card);
    this.scene.choices = this.cards.map(({ choice }) => choice);
    this.changed([]);
    byId("secondModel").focus();
  }

  isRegression() {
    return this.scene.recipe.data === "curve";
  }

  trainingData() {
    return { points: this.points, isRegression: this.isRegression(), seed: Number(this.scene.recipe.seed) };
  }

  /** @returns {Words | undefined} */
  lackOfPoints() {
    if (this.isRegression()) return new Set(this.points.map(([, y]) => y)).size < 2 ? word("needsTwoPoints") : undefined;
    return new Set(this.points.map(([, , label]) => label)).size < 2 ? word("needsPoints") : undefined;
  }

  /**
   * @param {ModelCard} card
   * @param {number} x
   * @param {number} y
   * @param {boolean} isDragged
   */
  actAt(card, x, y, isDragged) {
    const { tool, label } = this.panel.tool();
    const near = (/** @type {number} */ radius) => this.points.filter((own) => Math.hypot(own[0] - x, own[1] - y) < radius);
    if (tool === "explain") {
      // A click on a point means that very point.
      if (!isDragged) card.explainPoint(near(0.07)[0] || [x, y, 0]);
    } else if (tool === "erase") {
      const erased = near(ERASER_RADIUS);
      if (erased.length > 0) this.useDrawn(this.points.filter((own) => !erased.includes(own)));
    } else if (near(isDragged ? DRAG_SPACING : 0.03).length === 0 && this.points.length < MAX_POINTS) {
      this.useDrawn([...this.points, [x, y, label]]);
    }
  }

  async play() {
    if (!this.cards.some((card) => card.canAdvance())) await this.changed();
    this.showPlaying(true);
    if (this.isTicking) return;
    this.isTicking = true;
    for (let last = performance.now(); this.isPlaying; ) {
      await new Promise(requestAnimationFrame);
      const seconds = Math.min(MAX_FRAME_SECONDS, (performance.now() - last) / 1000);
      last = performance.now();
      const speed = Number(/** @type {HTMLSelectElement} */ (byId("speed")).value);
      if (!this.isPlaying) break;
      await Promise.all(this.cards.map((card) => card.advance(speed * card.choice.model.pace * seconds)));
      if (!this.cards.some((card) => card.canAdvance() || card.isStarting)) this.pause();
    }
    this.isTicking = false;
  }

  step() {
    this.pause();
    return Promise.all(this.cards.map((card) => card.advance(1)));
  }

  pause() {
    this.showPlaying(false);
  }

  /** @param {boolean} isPlaying */
  showPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    say(byId("play"), word(isPlaying ? "pause" : "play")).classList.toggle("playing", isPlaying);
  }
}
