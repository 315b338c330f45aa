// The controls: where in the sheet we are, and how that moves.

const CELL_MS = 1300;
const STEP_PAUSE_MS = 1500;
// A slow reader's pace: 200 words, or 300 Chinese characters, a minute.
const WORD_MS = 300;
const CHARACTER_MS = 200;

/** @param {string} text */
function readingTime(text) {
  const count = (/** @type {RegExp} */ pattern) => (text.match(pattern) || []).length;
  return CHARACTER_MS * count(/\p{Script=Han}/gu) + WORD_MS * count(/[^\s\p{Script=Han}]+/gu);
}

class Player {
  /**
   * @param {SheetData} data
   * @param {(part?: number) => void} open shows one of the sheet's parts, or else the whole
   * @param {boolean} isPart
   */
  constructor(data, open, isPart) {
    this.sheet = new Sheet(data);
    this.view = new SheetView(this.sheet, byId("stage"), () => this.draw());
    this.step = 0;
    this.filled = 0; // how many cells are filled in
    this.arrived = true; // whether a jump led here, in which case playing restarts the step
    this.hasChosenLayout = false; // whether the list of steps is to stay as it is
    this.editing = false;
    this.quizzing = false;
    this.quiz = new (data.assignment ? QuizForMarks : Quiz)(this.view, () => this.rewriteCells());
    /** @type {number | undefined} */
    this.timer = undefined;
    /** @type {Cell | undefined} */
    this.pointed = undefined;
    this.stepButtons = this.sheet.steps.map((_, index) => {
      const button = addElement(addElement(byId("list"), "li"), "button");
      button.onclick = () => {
        this.hasChosenLayout = true;
        this.jump(index);
      };
      return button;
    });
    const leaveFor = (/** @type {number=} */ part) => () => {
      this.pause();
      data.language = this.sheet.language;
      open(part);
    };
    this.partButtons = (data.parts || []).map((_, index) => {
      const button = addElement(byId("parts"), "button");
      button.onclick = leaveFor(index);
      return button;
    });
    byId("parts").hidden = this.partButtons.length === 0;
    byId("whole").hidden = !isPart;
    byId("whole").onclick = leaveFor();
    document.body.classList.toggle("listing", !this.isPhone());
    this.listen();
    this.setMode(data.handout ? "quiz" : "play");
    this.view.fit();
    if (this.followLink()) return;
    // The first step opens filled in, as any other does after a jump.
    this.filled = this.sheet.steps[0].end;
    this.draw();
    // Only a lesson, which has terms, scrolls to its first cell. A prediction keeps its answer in view,
    // and a sheet inside a report must not scroll the report.
    if (window === top && data.terms && !this.quizzing) this.follow();
  }

  listen() {
    const { stage } = this.view;
    /** @type {Record<string, () => void>} */
    const actions = {
      play: () => (this.timer === undefined ? this.play() : this.pause()),
      previous: () => this.jump(this.step - 1),
      next: () => this.jump(this.step + 1),
      previousCell: () => this.nudge(-1),
      nextCell: () => this.nudge(1),
      counter: () => {
        this.hasChosenLayout = true;
        this.showList(!document.body.classList.contains("listing"));
      },
      tryIt: () => {
        for (const [cell, value] of this.sheet.steps[this.step].edits || []) this.sheet.edit(this.sheet.cells[cell], value);
        this.setMode("edit");
      },
      zoom: () => {
        this.view.overview = !this.view.overview;
        byId("zoom").setAttribute("aria-pressed", String(this.view.overview));
        this.view.fit();
        this.follow();
      },
      edit: () => this.setMode(this.editing ? "play" : "edit"),
      quiz: () => {
        this.setMode(this.quizzing ? "play" : "quiz");
        if (this.quizzing) this.quiz.focus(this.quiz.questions.find((cell) => !this.quiz.isFilled(cell)));
      },
      reset: () => {
        this.sheet.undoEdits();
        this.setMode();
      },
      language: () => {
        this.sheet.language = this.sheet.language === "en" ? "zh" : "en";
        this.setMode();
      },
    };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    /** @type {Record<string, () => void>} */
    const keys = {
      " ": actions.play,
      ArrowLeft: actions.previous,
      PageUp: actions.previous,
      ArrowRight: actions.next,
      PageDown: actions.next,
      ArrowUp: actions.previousCell,
      ArrowDown: actions.nextCell,
      Home: () => this.jump(0),
      End: () => this.jump(this.sheet.steps.length - 1),
    };
    document.onkeydown = (event) => {
      const owners = event.key === " " ? "input, select, button" : "input, select";
      const isOwned = event.target instanceof Element && event.target.matches(owners);
      if (isOwned || event.ctrlKey || event.altKey || event.metaKey || !(event.key in keys)) return;
      event.preventDefault();
      keys[event.key]();
    };
    // After a click, Space should play, and not press that button again.
    document.onclick = ({ detail, target }) => {
      if (detail > 0 && target instanceof HTMLButtonElement) target.blur();
    };
    const speed = byId("speed");
    speed.onpointerdown = () => speed.addEventListener("change", () => speed.blur(), { once: true });
    // Not "pointerover": that also fires when the page scrolls under a still pointer.
    for (const type of ["pointermove", "click", "focusin"]) {
      stage.addEventListener(type, ({ target }) => this.point(this.view.cellAt(target)));
    }
    stage.addEventListener("focusin", ({ target }) => this.quizzing && this.turnTo(this.view.cellAt(target)));
    stage.onpointerleave = ({ pointerType }) => pointerType === "mouse" && this.point(undefined);
    window.onhashchange = () => this.followLink();
    window.onresize = () => {
      this.view.fit();
      fitFooter();
    };
  }

  /** There, the list of steps covers the sheet. */
  isPhone() {
    return matchMedia("(max-width: 860px)").matches;
  }

  /** @param {boolean} isShown */
  showList(isShown) {
    document.body.classList.toggle("listing", isShown);
    this.view.fit();
    this.follow();
  }

  followLink() {
    const number = Number(new URLSearchParams(location.hash.slice(1)).get("step"));
    const valid = Number.isInteger(number) && number >= 1 && number <= this.sheet.steps.length;
    if (valid) this.jump(number - 1);
    return valid;
  }

  /** @param {Cell | undefined} cell */
  point(cell) {
    if (cell === this.pointed) return;
    this.pointed = cell;
    this.draw();
  }

  /**
   * Shows the words of the step that a cell is in.
   * @param {Cell | undefined} cell
   */
  turnTo(cell) {
    if (!cell) return;
    this.step = this.sheet.steps.findIndex(({ cells }) => cells.has(cell));
    this.filled = this.sheet.steps[this.step].end;
    this.stepButtons[this.step].scrollIntoView({ block: "nearest" });
    this.draw();
  }

  /**
   * Shows a step with all its cells filled in.
   * @param {number} step
   */
  jump(step) {
    if (step < 0 || step >= this.sheet.steps.length) return;
    this.pause();
    if (this.isPhone()) document.body.classList.remove("listing");
    // The captions of other steps speak of the numbers as they were.
    if (this.sheet.steps[this.step].edits && this.editing) {
      this.sheet.undoEdits();
      this.setMode("play");
    }
    this.moveTo(step, this.sheet.steps[step].end, true);
  }

  /**
   * @param {number} step
   * @param {number} filled
   */
  moveTo(step, filled, arrived = false) {
    Object.assign(this, { step, filled, arrived, pointed: undefined });
    // Once the lesson is under way, the list gives its room to a sheet that needs it.
    if (!this.hasChosenLayout && this.view.gainsFrom(innerWidth)) this.showList(false);
    this.hasChosenLayout = true;
    // On a phone, the summary is shown only at the first step, so the sheet's room changes.
    const isUnderWay = step > 0;
    if (document.body.classList.contains("under-way") !== isUnderWay) {
      document.body.classList.toggle("under-way", isUnderWay);
      this.view.fit();
    }
    // Browsers refuse a flood of these, and inside a report the page has no address.
    if (window === top && location.hash !== `#step=${step + 1}`) history.replaceState(null, "", `#step=${step + 1}`);
    this.draw();
    this.stepButtons[step].scrollIntoView({ block: "nearest" });
    this.follow();
  }

  follow() {
    const step = this.sheet.steps[this.step];
    const cells = [...step.cells];
    const cell = this.currentCell();
    const section = this.view.sections[step.section];
    if (cell) {
      this.view.reveal(cell, cells, this.sheet.operandsUsed(cell));
    } else if (cells.length > 0) {
      this.view.reveal(cells.find(({ origin }) => origin !== "absent"), cells, []);
    } else if (step.focus !== undefined) {
      const focus = this.sheet.gridCells[step.focus].filter(({ origin }) => origin !== "absent");
      const wanted = [...this.triedCells(), ...focus];
      this.view.reveal(wanted.find((own) => focus.includes(own)), focus, wanted);
    } else {
      if (this.isPhone()) section.makeRoom(section.bounds, section.bounds);
      else section.setScale(section.usualScale);
      section.holder.scrollIntoView({ inline: "start" });
    }
  }

  /** Those that this step suggests changing. */
  triedCells() {
    return (this.sheet.steps[this.step].edits || []).map(([index]) => this.sheet.cells[index]);
  }

  /** That of the figure which this step shows. */
  slider() {
    const { section, cells } = this.sheet.steps[this.step];
    const isFirstThere = this.sheet.steps.findIndex((step) => step.section === section) === this.step;
    return cells.size === 0 && isFirstThere ? this.view.sections[section].slider : undefined;
  }

  /**
   * Moves by one cell, or by one frame of a figure. False at either end.
   * @param {number} direction
   */
  advance(direction) {
    const { steps } = this.sheet;
    const slider = this.slider();
    if (slider && slider.advance(direction)) return true;
    const filled = this.filled + direction;
    if (filled >= steps[this.step].first && filled <= steps[this.step].end) {
      this.moveTo(this.step, filled);
      return true;
    }
    const step = this.step + direction;
    if (!(step in steps)) return false;
    this.moveTo(step, this.filled);
    if (direction > 0) this.rewindSlider();
    return true;
  }

  rewindSlider() {
    const slider = this.slider();
    if (!slider) return;
    slider.stop();
    slider.moveTo(0);
  }

  /** @param {number} direction */
  nudge(direction) {
    if (this.quizzing) return;
    this.pause();
    this.advance(direction);
  }

  play() {
    if (this.quizzing) return;
    if (this.editing) this.setMode("play");
    const { steps } = this.sheet;
    const atEnd = this.step === steps.length - 1 && this.filled === steps[this.step].end;
    const restarts = this.arrived || atEnd;
    if (this.arrived) this.moveTo(this.step, steps[this.step].first);
    else if (atEnd) this.moveTo(0, 0);
    if (restarts) this.rewindSlider();
    const tick = () => {
      if (this.advance(1)) this.timer = setTimeout(tick, this.delay());
      else this.pause();
    };
    const hasOnlyWords = steps[this.step].first === steps[this.step].end && !this.slider();
    this.timer = setTimeout(tick, restarts && hasOnlyWords ? this.delay() : 300);
    this.draw();
  }

  /** There is time to read a caption and a grid's first cells; the rest of a large grid plays faster. */
  delay() {
    const speed = Number(/** @type {HTMLSelectElement} */ (byId("speed")).value);
    const cell = this.currentCell();
    const slider = this.slider();
    const frame = slider ? slider.input.valueAsNumber : 0;
    if (slider && frame > 0) return (frame + 1 in slider.stops ? slider.delay() : 2 * STEP_PAUSE_MS) / speed;
    if (!cell) return (STEP_PAUSE_MS + readingTime(this.sheet.localize(this.sheet.steps[this.step].caption))) / speed;
    const done = cell.row * cell.grid.cols.shown.length + cell.col;
    const fraction = done < 2 ? 1 : Math.min(1, 4 / cell.grid.cells.length);
    return (this.filled === this.sheet.steps[this.step].end ? CELL_MS : CELL_MS * fraction) / speed;
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.draw();
  }

  /** @param {"play" | "edit" | "quiz"} mode by default, the same again */
  setMode(mode = this.quizzing ? "quiz" : this.editing ? "edit" : "play") {
    if (mode !== "play") this.pause();
    if (this.quizzing || mode === "quiz") this.sheet.undoEdits();
    setFields(this.view, mode === "edit", () => this.rewriteCells());
    this.editing = mode === "edit";
    this.quizzing = mode === "quiz";
    this.write();
    if (this.quizzing) this.quiz.addFields();
    else this.rewriteCells();
  }

  rewriteCells() {
    this.view.writeCells((cell) => !this.quizzing || (!isQuestion(cell) && this.quiz.isFilled(cell)));
    this.draw();
  }

  /** The cell just filled in; after a jump, one that shows well what the step does. */
  currentCell() {
    const { first, example } = this.sheet.steps[this.step];
    if (this.filled === first) return undefined;
    return this.arrived && example !== undefined ? this.sheet.cells[example] : this.sheet.turns[this.filled - 1];
  }

  /** Everything that depends on the language. */
  write() {
    const { sheet } = this;
    document.documentElement.lang = sheet.language;
    document.title = byId("title").textContent = sheet.localize(sheet.data.title);
    byId("summary").textContent = sheet.localize(sheet.data.summary);
    byId("language").textContent = sheet.language === "en" ? "中文" : "English";
    for (const element of document.querySelectorAll("[data-word]")) {
      element.textContent = sheet.word(element.getAttribute("data-word") || "");
    }
    for (const element of document.querySelectorAll("[data-label]")) {
      const label = sheet.word(element.getAttribute("data-label") || "");
      for (const attribute of ["aria-label", "title"]) element.setAttribute(attribute, label);
    }
    byId("keys").textContent = sheet.word(this.quizzing ? "quizKeys" : "keys");
    const { index = "", next = "", playground = "" } = sheet.data.links || {};
    for (const [id, link] of Object.entries({ index, nextLesson: next, onward: next, playground })) {
      Object.assign(byId(id), { hidden: link === "", href: link.replace(/#|$/, `?lang=${sheet.language}$&`) });
    }
    sheet.steps.forEach(({ title }, step) => (this.stepButtons[step].textContent = sheet.localize(title)));
    listTerms(sheet);
    this.view.write();
  }

  draw() {
    const { sheet, editing, quizzing, quiz } = this;
    const step = sheet.steps[this.step];
    const isFilled = (/** @type {Cell} */ cell) =>
      quizzing
        ? quiz.isFilled(cell)
        : editing || cell.turn < this.filled || (cell.grid.tint === "echo" && step.cells.has(cell));
    const cell = quizzing
      ? this.view.cellAt(document.activeElement)
      : this.pointed || (editing ? undefined : this.currentCell());
    const tried = this.triedCells();
    const marked = this.view.withCopies(tried, this.view.sections[step.section]);
    this.view.show(isFilled, editing ? new Set() : step.cells, cell, quizzing, new Set(marked));

    const explainsEditing = editing && !step.edits;
    byId("heading").textContent = explainsEditing ? sheet.word("edit") : `${this.step + 1}. ${sheet.localize(step.title)}`;
    showCaption(sheet, explainsEditing ? sheet.word("editing") : sheet.localize(step.caption));
    // The formulas are those of which the cell in hand is an instance.
    const own = cell && !step.cells.has(cell) && isComputed(cell) && sheet.steps.find(({ cells }) => cells.has(cell));
    showFormulas((own || step).formulas);
    byId("tryIt").hidden = !step.edits || quizzing || tried.some(isEdited);
    byId("onward").hidden = byId("nextLesson").hidden || this.step < sheet.steps.length - 1 || quizzing;
    if (quizzing) quiz.show(cell);
    else showArithmetic(sheet, cell, isFilled);
    fitFooter();
    byId("counter").textContent = `${this.step + 1} / ${sheet.steps.length}`;
    byId("play").textContent = sheet.word(this.timer === undefined ? "play" : "pause");
    byId("edit").textContent = sheet.word(editing ? "done" : "edit");
    byId("edit").hidden = !sheet.data.complete || quizzing || !sheet.cells.some(({ origin }) => origin === "given");
    byId("quiz").textContent = sheet.word(quizzing ? "endQuiz" : "quiz");
    byId("quiz").hidden = sheet.data.handout || editing || quiz.questions.length === 0;
    byId("handIn").hidden = byId("startAgain").hidden = !sheet.data.assignment;
    byId("readOnly").hidden = sheet.data.complete;
    byId("reset").hidden = quizzing || !sheet.cells.some(isEdited);
    document.body.classList.toggle("quizzing", quizzing);
    document.body.classList.toggle("editing", editing);
    (sheet.data.parts || []).forEach((part, index) => {
      this.partButtons[index].textContent = sheet.localize(part.title);
    });
    this.stepButtons.forEach((button, index) => {
      button.setAttribute("aria-current", index === this.step ? "step" : "false");
      button.classList.toggle("ahead", index > this.step);
    });
  }
}

// Each sheet gets a fresh copy of the page's empty frame.
document.addEventListener("DOMContentLoaded", () => {
  /** @type {SheetData} */
  const whole = pageData();
  const frame = () => [...document.querySelectorAll("body > :is(header, nav, main, aside, footer)")];
  const empty = frame().map((element) => element.cloneNode(true));
  /** @type {SheetData | undefined} */
  let shown;
  /** @param {number} [part] */
  const open = (part) => {
    const data = structuredClone(part === undefined ? whole : (whole.parts || [])[part]);
    if (shown) {
      data.language = shown.language;
      frame().forEach((element, index) => element.replaceWith(empty[index].cloneNode(true)));
      document.body.className = "";
    }
    shown = data;
    new Player(data, open, part !== undefined);
  };
  open();
});
