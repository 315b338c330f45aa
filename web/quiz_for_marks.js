// Homework that is set for marks. Nothing is checked: the answers are kept, and saved as a file.

class QuizForMarks extends Quiz {
  /**
   * @param {SheetView} view
   * @param {() => void} changed
   */
  constructor(view, changed) {
    super(view, changed);
    this.key = `workings ${this.sheet.data.assignment}`;
    this.assignment = JSON.parse(this.sheet.data.assignment || "");
    this.student = /** @type {HTMLInputElement} */ (byId("student"));
    this.student.hidden = this.assignment.student !== "";
    this.isKept = true;
    this.load();
    // The page may be open in another tab too.
    window.addEventListener("storage", ({ key }) => key === this.key && this.refill());
    byId("startAgain").onclick = () => {
      if (!confirm(this.sheet.word("confirmStartAgain"))) return;
      this.useStorage(() => localStorage.removeItem(this.key));
      this.typed.clear();
      this.student.value = "";
      this.refill();
    };
    this.student.oninput = () => {
      this.student.setCustomValidity("");
      this.keep();
    };
    byId("handIn").onclick = () => this.save();
  }

  /**
   * A browser may forbid it.
   * @param {() => void} use
   */
  useStorage(use) {
    try {
      use();
    } catch (refusal) {
      this.isKept = false;
    }
  }

  load() {
    this.useStorage(() => {
      const { student = "", typed = [] } = JSON.parse(localStorage.getItem(this.key) || "{}");
      this.student.value = student;
      this.questions.forEach((cell, index) => this.typed.set(cell, typed[index] || ""));
    });
  }

  refill() {
    this.load();
    for (const cell of this.questions) {
      const field = /** @type {HTMLInputElement} */ (this.view.boxOf(cell).querySelector(".answer"));
      field.value = this.typed.get(cell) || "";
    }
    this.mark();
  }

  keep() {
    const typed = this.questions.map((cell) => this.typed.get(cell) || "");
    this.useStorage(() => localStorage.setItem(this.key, JSON.stringify({ student: this.student.value, typed })));
  }

  mark() {
    const { sheet } = this;
    const answers = this.answers();
    for (const cell of sheet.cells) {
      if (cell.formula === undefined) continue;
      cell.value = isQuestion(cell) ? Number(answers.get(cell)) : sheet.evaluate(cell.formula);
    }
    this.keep();
    this.changed();
  }

  /** @param {Cell} question */
  isAnswered(question) {
    return (this.typed.get(question) || "").trim() !== "";
  }

  /** @param {Cell | undefined} cell */
  show(cell) {
    const { sheet, questions } = this;
    const answered = questions.filter((own) => this.isAnswered(own)).length;
    this.student.placeholder = sheet.word("student");
    Object.assign(byId("arithmetic"), { className: "long", textContent: cell ? cellName(sheet, cell) : "" });
    byId("provenance").textContent = sheet.word(this.isKept ? "answered" : "notKept", answered, questions.length);
  }

  save() {
    const { sheet, assignment } = this;
    const student = assignment.student || this.student.value.trim();
    if (student === "") {
      this.student.setCustomValidity(sheet.word("needsName"));
      this.student.reportValidity();
      return;
    }
    const textOf = (/** @type {Cell} */ cell) => {
      const typed = this.typed.get(cell) || "";
      return cell.choices && typed !== "" ? sheet.localize(cell.choices[Number(typed)]) : typed;
    };
    const asked = sheet.gridCells.filter((cells) => cells.some(isQuestion));
    const answers = Object.fromEntries(asked.map((cells) => [cells[0].grid.id, cells.map(textOf)]));
    const file = new Blob([JSON.stringify({ ...assignment, student, answers })], { type: "application/json" });
    const download = `${student}.${assignment.exercise}.answers.json`;
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
  }
}
