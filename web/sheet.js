// A worksheet's cells, the order in which they fill in, and edits.

class Sheet {
  /** @param {SheetData} data */
  constructor(data) {
    this.data = data;
    this.language = linkedLanguage() || data.language;
    /** @type {Cell[][]} */
    this.gridCells = data.grids.map((grid) =>
      grid.cells.map(({ origin, value, formula, choices, isWrong }, index) => ({
        grid,
        row: Math.floor(index / grid.cols.shown.length),
        col: index % grid.cols.shown.length,
        origin,
        value: value === null ? NaN : value,
        original: value === null ? NaN : value,
        formula,
        choices: choices === undefined ? undefined : data.choices[choices],
        isWrong,
        turn: -1,
        stale: false,
      })),
    );
    this.cells = this.gridCells.flat();
    for (const cell of this.cells) {
      if (cell.origin === "blank") cell.value = cell.original = this.evaluate(/** @type {Formula} */ (cell.formula));
    }

    /**
     * The cells in the order in which they are filled in, one in each turn. An echo takes no turn of its own.
     * @type {Cell[]}
     */
    this.turns = [];
    this.steps = data.steps.map((step) => {
      const first = this.turns.length;
      const cells = step.grids.flatMap((grid) => this.gridCells[grid]);
      for (const cell of cells.filter(isComputed)) {
        cell.turn = this.turns.length;
        if (cell.grid.tint !== "echo") this.turns.push(cell);
      }
      return { ...step, first, end: this.turns.length, cells: new Set(cells) };
    });
  }

  /** @param {Words} words */
  localize(words) {
    return typeof words === "string" ? words : words[this.language];
  }

  /**
   * One of the player's own words.
   * @param {string} key
   * @param {(string | number)[]} values for its {0}, {1}
   */
  word(key, ...values) {
    return this.localize(this.data.words[key]).replace(/\{(\d)\}/g, (slot, n) => (n in values ? String(values[n]) : slot));
  }

  /** @param {Formula} formula */
  evaluate(formula) {
    return evaluate(formula, (index) => this.cells[index].value);
  }

  /** @param {Formula | undefined} formula */
  operands(formula) {
    return cellsIn(formula).map((index) => this.cells[index]);
  }

  /** @param {Operation} branch */
  chooseBranch(branch) {
    return chooseBranch(branch, (index) => this.cells[index].value);
  }

  /**
   * Of a branch, its subject and the operand that it picks; of any other operation, every operand.
   * @param {Operation} operation
   */
  partsUsed(operation) {
    const [, ...operands] = operation;
    return isBranch(operation) ? [operands[0], this.chooseBranch(operation).taken] : operands;
  }

  /**
   * Leaves out those on branches not taken.
   * @param {Cell} cell
   */
  operandsUsed({ formula }) {
    /** @type {(part: Formula | undefined) => Cell[]} */
    const used = (part) => (Array.isArray(part) ? this.partsUsed(part).flatMap(used) : this.operands(part));
    return used(formula);
  }

  /**
   * @param {Cell} given
   * @param {number} value
   */
  edit(given, value) {
    given.value = value;
    const hasEdits = this.cells.some((cell) => cell.origin === "given" && isEdited(cell));
    // A cell that no edit reaches keeps the engine's own value.
    for (const cell of this.cells) {
      if (cell.grid.expiresOnEdit) Object.assign(cell, { stale: hasEdits, value: hasEdits ? NaN : cell.original });
      if (cell.formula === undefined) continue;
      cell.value = this.operands(cell.formula).some(isEdited) ? this.evaluate(cell.formula) : cell.original;
      cell.stale = this.isStale(cell.formula);
      if (cell.stale) cell.value = NaN;
    }
  }

  /**
   * Whether an edit has led it into a branch that the sheet does not show.
   * @param {Formula} formula
   * @returns {boolean}
   */
  isStale(formula) {
    if (!Array.isArray(formula)) return this.operands(formula).some((cell) => cell.stale);
    return formula[0] === "stale" || this.partsUsed(formula).some((operand) => this.isStale(operand));
  }

  undoEdits() {
    for (const cell of this.cells) Object.assign(cell, { value: cell.original, stale: false });
  }
}

/** @param {Cell} cell */
function isComputed(cell) {
  return ["recorded", "derived", "outside", "blank"].includes(cell.origin);
}

/** @param {Cell} cell */
function isEdited(cell) {
  return cell.value !== cell.original && !Object.is(cell.value, cell.original);
}
