// The tab for a user's own table: read it, compare models, ask why, and predict.

// Reading and comparing take about ten times a file's size, and a browser gives the engine 2 GB.
const MAX_FILE_MB = 100;
const ENCODINGS = ["UTF-8", "GBK", "Big5", "Shift_JIS", "EUC-KR", "windows-1252", "windows-1251", "UTF-16"];
const BUDGETS = [10, 30, 60, 300];
// A model that is being trained usually hears of a stop much sooner.
const STOP_PATIENCE_MS = 8000;
const USE_STEPS = ["opening", "columns", "comparing", "results", "asking", "predicting"];

/**
 * @param {HTMLElement} zone a label with a file input
 * @param {(file: File) => void} take
 */
function acceptFiles(zone, take) {
  const input = /** @type {HTMLInputElement} */ (zone.querySelector("input"));
  input.onchange = () => {
    if (input.files && input.files[0]) take(input.files[0]);
    input.value = "";
  };
  zone.ondragover = zone.ondragleave = ({ type }) => zone.classList.toggle("over", type === "dragover");
  zone.ondrop = ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (dataTransfer && dataTransfer.files[0] && !input.matches(":disabled")) take(dataTransfer.files[0]);
  };
}

/** @param {File} file */
function requireSmall({ name, size }) {
  if (size > MAX_FILE_MB * 1e6) throw new Refusal(word("tooLarge", name, Math.ceil(size / 1e6), MAX_FILE_MB));
}

/** @param {File} file */
function stemOf({ name }) {
  return name.replace(/(\.[^.]+)?(\.gz)?$/, "");
}

/** @param {string} id */
function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

class UseTab {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.engine = new Engine();
    this.file = new File([], "");
    this.columns = new ColumnPicker(() => this.plan());
    const reread = () => this.file.name && this.read(this.file);
    this.encoding = addSelect(byId("encoding"), word("encoding"), ENCODINGS.map((name) => [name, name]), "UTF-8", reread);
    byId("sheet").onchange = byId("typed").onchange = reread;
    this.budget = addSelect(byId("budget"), word("budget"), BUDGETS.map((own) => [String(own), word("seconds", own)]), "30",
      () => {});
    acceptFiles(byId("drop"), (file) => this.open(file));
    acceptFiles(byId("dropNew"), (file) => this.predict(file));
    byId("example").onclick = () => this.open(new File([playgroundData().example], "penguins.csv"));
    byId("compare").onclick = () => this.compare();
    byId("report").onclick = () => viewer.show(this.engine.ask({ action: "report" }), `${stemOf(this.file)}.report.html`);
    byId("saveModel").onclick = () => this.attempt("results", async () =>
      download(`${stemOf(this.file)}.safetensors`, (await this.engine.ask({ action: "model" })).bytes));
    byId("whyForm").onsubmit = (event) => {
      event.preventDefault();
      this.explain(inputById("row").valueAsNumber, false);
    };
  }

  /** @param {string} last the id of the last step to show */
  showUpTo(last) {
    USE_STEPS.forEach((id, index) => (byId(id).hidden = index > USE_STEPS.indexOf(last)));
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

  /** @param {Options} options */
  withOptions(options) {
    const sheet = inputById("sheet").value.trim();
    return { options: { encoding: this.encoding.value, ...(sheet ? { sheet } : {}), ...options },
      typed: inputById("typed").value };
  }

  /** @param {File} file */
  open(file) {
    inputById("sheet").value = inputById("typed").value = "";
    this.encoding.value = "UTF-8";
    this.read(file);
  }

  /** @param {File} file */
  async read(file) {
    this.file = file;
    this.showUpTo("opening");
    say(byId("fileName"), "");
    await this.attempt("opening", async () => {
      requireSmall(file);
      /** @type {TableReply} */
      const table = await this.engine.ask({ action: "read", path: file.name, ...this.withOptions({}) }, { file });
      say(byId("fileName"), table.description);
      listNotes(byId("readingNotes"), table.notes);
      this.columns.list(table);
      listRows(byId("firstRows"), table.firstRows, this.whyButtons(false));
      inputById("row").max = String(table.rows);
      this.showUpTo("columns");
    });
    if (byId("columns").hidden) /** @type {HTMLDetailsElement} */ (byId("howToRead")).open = true;
    else await this.plan();
  }

  plan() {
    this.showUpTo("columns");
    byId("plan").replaceChildren();
    byId("planNotes").replaceChildren();
    return this.attempt("columns", async () => {
      const ask = () => this.engine.ask({ action: "plan", ...this.withOptions(this.columns.options()) });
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
    let isAbandoned = false;
    byId("stop").onclick = () => {
      const abandon = () => {
        isAbandoned = true;
        this.engine.close();
      };
      deadline = deadline || setTimeout(abandon, this.engine.stop() ? STOP_PATIENCE_MS : 0);
    };
    byId("running").hidden = false;
    byId("stop").focus();
    await this.attempt("comparing", async () => {
      const request = { action: "compare", ...this.withOptions({ ...this.columns.options(), budget: this.budget.value }) };
      this.showResults(await this.engine.ask(request, { onProgress: (fraction) => (bar.value = fraction) }));
    });
    clearTimeout(deadline);
    byId("running").hidden = true;
    if (!isAbandoned) return;
    this.engine = new Engine();
    await this.attempt("opening", () =>
      this.engine.ask({ action: "read", path: this.file.name, ...this.withOptions({}) }, { file: this.file }));
  }

  /** @param {ComparisonReply} results */
  showResults({ wasStopped, ranking, winner = [], facts = [], verdict = "", notes }) {
    byId("stopped").hidden = !wasStopped;
    listFacts(byId("winner"), winner);
    say(byId("verdict"), verdict);
    listRows(byId("ranking"), ranking);
    listFacts(byId("facts"), facts);
    listNotes(byId("resultNotes"), notes);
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

  /** @param {File} file */
  predict(file) {
    byId("predictions").hidden = true;
    return this.attempt("predicting", async () => {
      requireSmall(file);
      const { rows, firstRows, extras, notes, bytes } =
        await this.engine.ask({ action: "predict", path: file.name, ...this.withOptions({}) }, { file });
      say(byId("predicted"), word("predicted", rows));
      say(byId("extras"), extras ? word(extras) : "");
      listNotes(byId("predictionNotes"), notes);
      listRows(byId("predictedRows"), firstRows, this.whyButtons(true));
      byId("savePredictions").onclick = () => download(`${stemOf(file)}.predictions.csv`, bytes);
      byId("predictions").hidden = false;
    });
  }
}
