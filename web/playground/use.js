// The tab for a user's own table: read it, compare models, ask why, and predict.

const BUDGETS = [10, 30, 60, 300];
// A model that is being trained usually hears of a stop much sooner.
const STOP_PATIENCE_MS = 8000;
const USE_STEPS = ["opening", "columns", "comparing", "results", "asking", "predicting"];

/** @param {string} id */
function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

class UseTab {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.engine = new Engine();
    this.columns = new ColumnPicker(() => this.plan());
    this.training = new FileForm(byId("drop"), (isNew) => this.read(isNew));
    this.second = new FileForm(byId("dropNew"), () => this.predict());
    this.budget = addSelect(byId("budget"), word("budget"), BUDGETS.map((own) => [String(own), word("seconds", own)]), "30",
      () => {});
    byId("example").onclick = () => this.training.open(new File([playgroundData().example], "penguins.csv"));
    byId("compare").onclick = () => this.compare();
    byId("report").onclick = () => viewer.show(this.engine.ask({ action: "report" }), `${this.training.stem()}.report.html`);
    byId("saveModel").onclick = () => this.attempt("results", async () =>
      download(`${this.training.stem()}.safetensors`, (await this.engine.ask({ action: "model" })).bytes));
    byId("whyForm").onsubmit = (event) => {
      event.preventDefault();
      this.explain(inputById("row").valueAsNumber, false);
    };
  }

  /** @param {string} last the id of the last step to show */
  showUpTo(last) {
    USE_STEPS.forEach((id, index) => {
      byId(id).hidden = index > USE_STEPS.indexOf(last);
      if (byId(id).hidden) for (const problem of byId(id).querySelectorAll(".problem")) say(problem, "");
    });
  }

  /**
   * Locks the controls while the engine works, and shows any error in that step.
   * @param {string} step
   * @param {() => Promise<void>} work
   */
  async attempt(step, work) {
    const problem = say(/** @type {HTMLElement} */ (byId(step).querySelector(".problem")), "");
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const lock = (/** @type {boolean} */ isLocked) => {
      byId(step).setAttribute("aria-busy", String(isLocked));
      for (const group of byId("use").querySelectorAll("fieldset")) group.disabled = isLocked;
    };
    lock(true);
    try {
      await work();
    } catch (error) {
      say(problem, wordsOfError(error));
    }
    lock(false);
    if (document.activeElement === document.body) focused.focus({ preventScroll: true });
  }

  /** @param {boolean} isNew if not, the choices of columns are kept */
  async read(isNew) {
    this.showUpTo("opening");
    say(byId("fileName"), "");
    byId("readingNotes").replaceChildren();
    if (isNew) this.columns.forget();
    if (this.engine.endedBy) this.engine = new Engine();
    await this.attempt("opening", async () => {
      /** @type {TableReply} */
      const table = await this.training.send(this.engine, "read");
      say(byId("fileName"), table.description);
      listNotes(byId("readingNotes"), table.notes);
      this.columns.list(table);
      listRows(byId("firstRows"), table.firstRows, this.whyButtons(false));
      inputById("row").max = String(table.rows);
      this.showUpTo("columns");
    });
    if (!byId("columns").hidden) await this.plan();
  }

  plan() {
    this.showUpTo("columns");
    byId("plan").replaceChildren();
    byId("planNotes").replaceChildren();
    return this.attempt("columns", async () => {
      const ask = () => this.engine.ask({ action: "plan", ...this.training.options(this.columns.options()) });
      // The engine proposes the first target, as it does on the command line.
      if (!this.columns.options().target) this.columns.showTarget((await ask()).target);
      const { facts, notes } = await ask();
      listFacts(byId("plan"), facts);
      listNotes(byId("planNotes"), notes);
      this.showUpTo("comparing");
    });
  }

  async compare() {
    this.showUpTo("comparing");
    const bar = Object.assign(/** @type {HTMLProgressElement} */ (byId("progress")), { value: 0 });
    let deadline = 0;
    byId("stop").onclick = () => {
      deadline = deadline || setTimeout(() => this.engine.close(), this.engine.stop() ? STOP_PATIENCE_MS : 0);
    };
    byId("running").hidden = false;
    byId("stop").focus();
    await this.attempt("comparing", async () => {
      const options = { ...this.columns.options(), budget: this.budget.value };
      const request = { action: "compare", ...this.training.options(options) };
      this.showResults(await this.engine.ask(request, { onProgress: (fraction) => (bar.value = fraction) }));
    });
    clearTimeout(deadline);
    byId("running").hidden = true;
    if (!this.engine.endedBy) return;
    this.engine = new Engine();
    await this.attempt("opening", () => this.training.send(this.engine, "read"));
  }

  /** @param {ComparisonReply} results */
  showResults({ wasStopped, ranking, winner = [], facts = [], verdict = "", notes }) {
    byId("stopped").hidden = !wasStopped;
    listFacts(byId("winner"), winner);
    say(byId("verdict"), verdict);
    listRows(byId("ranking"), ranking);
    listFacts(byId("facts"), facts);
    const known = [...byId("planNotes").children].map((note) => note.textContent);
    listNotes(byId("resultNotes"), notes.filter((note) => !known.includes(localized(note))));
    byId("report").hidden = wasStopped;
    byId("predictions").hidden = true;
    this.showUpTo("predicting");
    byId("results").focus();
  }

  /** @param {boolean} isPredicted */
  whyButtons(isPredicted) {
    return (/** @type {HTMLElement} */ cell, /** @type {number} */ row) => {
      if (row === 0) say(cell, word("row"));
      else addButton(cell, word("whyRow", row), () => this.explain(row, isPredicted), "quiet");
    };
  }

  /**
   * @param {number} row from 1
   * @param {boolean} isPredicted
   */
  explain(row, isPredicted) {
    this.viewer.show(this.engine.ask({ action: "explainRow", row, isPredicted }), `row-${row}.html`);
  }

  predict() {
    byId("predictions").hidden = true;
    return this.attempt("predicting", async () => {
      const { rows, firstRows, extras, notes, bytes } = await this.second.send(this.engine, "predict");
      say(byId("predicted"), word("predicted", rows));
      say(byId("extras"), extras ? word(extras) : "");
      listNotes(byId("predictionNotes"), notes);
      listRows(byId("predictedRows"), firstRows, this.whyButtons(true));
      byId("savePredictions").onclick = () => download(`${this.second.stem()}.predictions.csv`, bytes);
      byId("predictions").hidden = false;
    });
  }
}
