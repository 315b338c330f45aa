// Turns the computed cells into fields, and marks what is typed there.

class Quiz {
  /**
   * @param {SheetView} view
   * @param {() => void} changed
   */
  constructor(view, changed) {
    this.view = view;
    this.sheet = view.sheet;
    this.changed = changed;
    this.questions = this.sheet.turns.filter(isQuestion);
    /** @type {Map<Cell, string>} */
    this.typed = new Map();
    /** @type {Map<Cell, Verdict>} */
    this.verdicts = new Map();
    this.marks = weighSteps(this.sheet, new Map(), this.verdicts);
  }

  addFields() {
    this.questions.forEach((cell, index) => {
      const field = cell.choices ? this.addMenu(cell) : addElement(this.view.boxOf(cell), "input");
      field.classList.add("answer");
      field.value = this.typed.get(cell) || "";
      field.setAttribute("aria-label", cellName(this.sheet, cell));
      field.oninput = () => {
        this.typed.set(cell, field.value);
        this.mark(cell.choices ? undefined : cell);
      };
      field.addEventListener("change", () => this.mark(undefined));
      field.onkeydown = ({ key }) => {
        if (key !== "Enter") return;
        this.mark(undefined);
        this.focus(this.questions[index + 1]);
      };
    });
    this.mark(undefined);
  }

  /** @param {Cell} cell */
  addMenu(cell) {
    const menu = addElement(this.view.boxOf(cell), "select");
    addElement(menu, "option");
    (cell.choices || []).forEach((choice, index) => {
      addElement(menu, "option", "", this.sheet.localize(choice)).value = String(index);
    });
    return menu;
  }

  /** @param {Cell | undefined} cell */
  focus(cell) {
    const field = cell && this.view.boxOf(cell).querySelector(".answer");
    if (field instanceof HTMLElement) field.focus();
  }

  answers() {
    const answered = [...this.typed].filter(([, text]) => text.trim() !== "");
    return new Map(answered.map(([cell, text]) => [cell, parseAnswer(text)]));
  }

  /** @param {Cell} question */
  isAnswered(question) {
    return this.verdicts.has(question);
  }

  /** @param {Cell | undefined} unfinished a number that is half typed is not yet wrong */
  mark(unfinished) {
    const answers = this.answers();
    this.verdicts = markAnswers(this.sheet, answers);
    if (unfinished && this.verdicts.get(unfinished) === "wrong") this.verdicts.delete(unfinished);
    this.marks = weighSteps(this.sheet, answers, this.verdicts);
    this.changed();
  }

  /**
   * A copy shows what its source does.
   * @param {Cell} cell
   * @returns {boolean}
   */
  isFilled(cell) {
    if (isQuestion(cell)) return this.isAnswered(cell);
    return this.sheet.operands(cell.formula).every((source) => this.isFilled(source));
  }

  /** @param {Cell | undefined} cell */
  show(cell) {
    const { sheet, questions, verdicts } = this;
    for (const question of questions) this.view.boxOf(question).dataset.verdict = verdicts.get(question) || "";
    const verdict = cell && verdicts.get(cell);
    const line = byId("arithmetic");
    line.className = "long";
    // The branch that a formula takes would give its answer away.
    const rule = cell && isQuestion(cell) && !hasBranch(cell.formula) && inSymbols(sheet, cell);
    const misconception = cell && this.marks.feedback.get(cell);
    const remark = misconception ? sheet.localize(misconception) : verdict && sheet.word(verdict);
    line.textContent = cell ? [`${cellName(sheet, cell)}${rule ? ` = ${rule}` : ""}`, remark]
      .filter(Boolean).join("  ·  ") : "";

    const status = byId("provenance");
    status.textContent = `${sheet.word("score", this.marks.earned, this.marks.outOf)}  `;
    if (questions.every((own) => verdicts.get(own) === "right")) {
      status.append(sheet.word("allRight"));
    }
    const wrong = questions.find((own) => verdicts.get(own) === "wrong");
    if (!wrong) return;
    const link = addElement(status, "button", "", sheet.word("firstWrong", cellName(sheet, wrong)));
    link.id = "firstWrong";
    // A click alone would not do: losing the focus draws this line anew, between the press and the release.
    link.onpointerdown = (event) => {
      event.preventDefault();
      this.focus(wrong);
    };
    link.onclick = () => this.focus(wrong);
  }
}

/**
 * @param {Formula | undefined} formula
 * @returns {boolean}
 */
function hasBranch(formula) {
  if (!Array.isArray(formula)) return false;
  const [, ...operands] = formula;
  return isBranch(formula) || operands.some(hasBranch);
}
