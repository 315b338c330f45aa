// Draws the sections where the layout put them, and keeps the current cell on the screen.

const DIGIT_SIZE = 17;
const CELL_MARGIN = 28;

class SheetView {
  /**
   * @param {Sheet} sheet
   * @param {HTMLElement} stage
   * @param {() => void} changed by a slider
   */
  constructor(sheet, stage, changed) {
    this.sheet = sheet;
    this.stage = stage;
    this.overview = false;
    /** @type {Map<Cell, HTMLElement>} */
    this.boxes = new Map();
    /** @type {Map<Cell, {section: SectionView, box: Box}>} */
    this.places = new Map();
    /** @type {{element: HTMLElement, cells: Cell[], room: number, window?: HTMLElement, box: Box}[]} */
    this.grids = [];
    /** @type {Map<EventTarget, Cell>} */
    this.cellOf = new Map();
    /**
     * The cells of echoes that repeat each cell.
     * @type {Map<Cell, Cell[]>}
     */
    this.copies = new Map();
    for (const copy of sheet.cells.filter(({ grid }) => grid.tint === "echo")) {
      for (const cell of sheet.operands(copy.formula)) this.copies.set(cell, [...(this.copies.get(cell) || []), copy]);
    }
    this.sections = sheet.data.sections.map((section) => {
      const view = new SectionView(sheet, section, stage, changed);
      for (const { grid, box } of section.grids) this.drawGrid(view, grid, box);
      return view;
    });
    this.fontFamily = getComputedStyle(stage).fontFamily;
  }

  /**
   * @param {SectionView} section
   * @param {number} index
   * @param {Box} box
   */
  drawGrid(section, index, box) {
    const grid = this.sheet.data.grids[index];
    const element = place(addElement(section.page, "div", `grid ${grid.tint}`), box);
    element.classList.toggle("outlined", grid.outlined);
    element.classList.toggle("shaded", Boolean(grid.isPicture));
    element.dataset.grid = grid.id;
    const width = box[2] / grid.cols.shown.length;
    const height = box[3] / grid.rows.shown.length;
    const cells = this.sheet.gridCells[index].filter((cell) => cell.origin !== "absent");
    for (const cell of cells) {
      const cellBox = place(addElement(element, "div"), [cell.col * width, cell.row * height, width + 1, height + 1]);
      addElement(cellBox, "span");
      this.boxes.set(cell, cellBox);
      this.places.set(cell, { section, box: [box[0] + cell.col * width, box[1] + cell.row * height, width, height] });
      this.cellOf.set(cellBox, cell);
    }
    const window = grid.isPicture ? addElement(element, "div", "window") : undefined;
    this.grids.push({ element, cells, room: width - 7, window, box });
  }

  /** @param {Cell} cell */
  boxOf(cell) {
    return /** @type {HTMLElement} */ (this.boxes.get(cell));
  }

  /** @param {EventTarget | null} target */
  cellAt(target) {
    const element = target instanceof Element && target.closest(".cell, .linked");
    return element ? this.cellOf.get(element) || LINKED_CELLS.get(element) : undefined;
  }

  /**
   * Where those of these cells lie that are in a section.
   * @param {Iterable<Cell>} cells
   * @param {SectionView} [section] by default, any
   */
  boxesOf(cells, section) {
    const places = [...cells].flatMap((cell) => this.places.get(cell) || []);
    return places.filter((own) => !section || own.section === section).map(({ box }) => box);
  }

  /**
   * These cells, and for each that lies outside a section, its copies inside.
   * @param {Cell[]} cells
   * @param {SectionView | undefined} section
   */
  withCopies(cells, section) {
    const isInside = (/** @type {Cell} */ cell) => (this.places.get(cell) || {}).section === section;
    return cells.flatMap((cell) => (isInside(cell) ? [cell] : [cell, ...(this.copies.get(cell) || []).filter(isInside)]));
  }

  /** After a change of language. */
  write() {
    for (const section of this.sections) section.write();
  }

  /** @param {(cell: Cell) => boolean} isKnown */
  writeCells(isKnown) {
    for (const { element, cells, room, window } of this.grids) {
      const texts = cells.map((cell) => (isKnown(cell) ? cellText(this.sheet, cell) : ""));
      cells.forEach((cell, i) => (this.boxOf(cell).children[0].textContent = texts[i]));
      const weight = cells.some(isComputed) ? "bold" : "normal";
      const size = sizeToFit(texts.join("\n"), room, DIGIT_SIZE, this.fontFamily, weight);
      element.style.fontSize = `${Math.max(size, 10)}px`;
      const shades = window ? cells.map((cell) => (isKnown(cell) && cell.value > 0 ? cell.value : 0)) : [];
      shades.forEach((shade, i) => {
        this.boxOf(cells[i]).style.setProperty("--shade", `${shade > 0 ? (100 * shade) / Math.max(...shades) : 0}%`);
      });
    }
  }

  /** Scales each section to fill the stage. */
  fit() {
    for (const section of this.sections) section.fit(this.overview);
  }

  /**
   * Whether some section is small now, and would be much larger on a stage this wide.
   * @param {number} width
   */
  gainsFrom(width) {
    return this.sections.some((view) => {
      const now = view.scaleToFit(view.bounds);
      return !view.frame.hidden && now < 1.1 && view.scaleToFit(view.bounds, width) > 1.05 * now;
    });
  }

  /**
   * @param {(cell: Cell) => boolean} isFilled
   * @param {Set<Cell>} inStep
   * @param {Cell | undefined} current
   * @param {boolean} quizzing
   * @param {Set<Cell>} tried the cells that the step suggests changing
   */
  show(isFilled, inStep, current, quizzing, tried) {
    const { sheet } = this;
    const { section } = (current && this.places.get(current)) || {};
    const used = !current ? [] : quizzing ? sheet.operands(current.formula) : sheet.operandsUsed(current);
    const operands = new Set(this.withCopies(used, section));
    for (const [cell, box] of this.boxes) {
      const looks = {
        cell: true,
        computed: isComputed(cell),
        empty: !isFilled(cell),
        zero: cell.value === 0 && !cell.choices && !(quizzing && isQuestion(cell)),
        padding: cell.origin === "constant" && cell.grid.tint === "yellow",
        mistaken: Boolean(cell.isWrong),
        edited: isEdited(cell) && !quizzing,
        "in-step": inStep.has(cell),
        tried: tried.has(cell),
        operand: operands.has(cell),
        current: cell === current,
      };
      const className = Object.entries(looks).flatMap(([look, on]) => (on ? [look] : [])).join(" ");
      if (box.className !== className) box.className = className;
    }
    for (const { view } of this.sections.flatMap(({ figures }) => figures)) view.update(isFilled, current, operands);
    // A frame around the operands slides over a picture.
    for (const { window, cells, box } of this.grids) {
      if (!window) continue;
      const covered = this.boxesOf(cells.filter((cell) => operands.has(cell)));
      window.hidden = covered.length < 2;
      if (window.hidden) continue;
      const [left, top, width, height] = boundsOf(covered);
      place(window, [left - box[0], top - box[1], width + 1, height + 1]);
    }
  }

  /**
   * Zooms out and scrolls only if it must, to fill the stage with a cell's section and to show the
   * cell, then as many operands as fit, the nearest first, then the rest of its step if that fits.
   * @param {Cell | undefined} cell
   * @param {Cell[]} step
   * @param {Cell[]} sources its operands, which may lie in another section
   */
  reveal(cell, step, sources) {
    const box = cell && this.boxes.get(cell);
    const { section: view } = (cell && this.places.get(cell)) || {};
    if (!cell || !box || !view) return;
    const { holder } = view;
    const operands = this.withCopies(sources, view);
    const used = [...step, ...step.flatMap((each) => this.sheet.operandsUsed(each))];
    const boundsWith = (/** @type {Cell[]} */ cells) => boundsOf(this.boxesOf([cell, ...operands, ...cells], view));
    view.makeRoom(boundsWith(used), boundsWith([]));
    const rectsOf = (/** @type {Cell[]} */ cells) =>
      cells.flatMap((each) => this.boxes.get(each) || [])
        .filter((each) => holder.contains(each))
        .map((each) => each.getBoundingClientRect());
    const [stage, section, own] = [this.stage, holder, box].map((element) => element.getBoundingClientRect());
    /**
     * @param {"left" | "top"} near
     * @param {"right" | "bottom"} far
     * @param {number} room
     */
    const shift = (near, far, room) => {
      const distance = (/** @type {DOMRect} */ rect) => Math.abs(rect[near] - own[near]);
      const nearest = rectsOf(operands).sort((a, b) => distance(a) - distance(b));
      let [low, high] = [own[near], own[far]];
      for (const margin of [2, CELL_MARGIN]) {
        for (const rects of [[own], ...nearest.map((rect) => [rect]), rectsOf(step), rectsOf(used)]) {
          const from = Math.max(section[near], Math.min(low, ...rects.map((rect) => rect[near] - margin)));
          const to = Math.min(section[far], Math.max(high, ...rects.map((rect) => rect[far] + margin)));
          if (to - from <= room) [low, high] = [from, to];
        }
      }
      const inView = low >= stage[near] - 1 && high <= stage[near] + room + 1;
      const wanted = inView ? stage[near] : (low + high - room) / 2;
      const [, inSection] = [section[near], wanted, section[far] - room].sort((a, b) => a - b);
      return Math.min(low, Math.max(inSection, high - room)) - stage[near];
    };
    this.stage.scrollBy(shift("left", "right", this.stage.clientWidth), shift("top", "bottom", this.stage.clientHeight));
  }
}
