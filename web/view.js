// Draws the sections where the layout put them, and keeps the current cell on the screen.

const LEAST_SCALE = 0.8; // any smaller is hard to read, so the page scrolls instead
const SECTION_HEADING = 48;
const CELL_MARGIN = 28;

class SheetView {
  /**
   * @param {Sheet} sheet
   * @param {HTMLElement} stage
   */
  constructor(sheet, stage) {
    this.sheet = sheet;
    this.stage = stage;
    this.overview = false;
    /** @type {Map<Cell, HTMLElement>} */
    this.boxes = new Map();
    /** @type {{element: HTMLElement, cells: Cell[], room: number}[]} */
    this.grids = [];
    /** @type {Map<EventTarget, Cell>} */
    this.cellOf = new Map();
    /** @type {{element: HTMLElement, words: Words, room?: number}[]} */
    this.labels = [];
    /** @type {PlotView[]} */
    this.plots = [];
    this.pages = sheet.data.sections.map((section) => this.drawSection(section));
    this.fontFamily = getComputedStyle(stage).fontFamily;
  }

  /** @param {Section} section */
  drawSection(section) {
    const holder = addElement(this.stage, "section");
    this.labels.push({ element: addElement(holder, "h2"), words: section.title });
    const frame = addElement(holder, "div", "frame");
    const page = place(addElement(frame, "div", "page"), [0, 0, section.width, section.height]);
    if (section.divider) place(addElement(page, "div", "divider"), [section.divider, 0, 1, section.height]);
    for (const { text, box, look } of section.texts) {
      this.labels.push({ element: place(addElement(page, "div", look), box), words: text, room: box[2] });
    }
    for (const { grid, box } of section.grids) this.drawGrid(page, grid, box);
    for (const plot of section.plots) this.plots.push(new PlotView(this.sheet, plot, page));
    return { section, holder, frame, page };
  }

  /**
   * @param {HTMLElement} page
   * @param {number} index
   * @param {Box} box
   */
  drawGrid(page, index, box) {
    const grid = this.sheet.data.grids[index];
    const element = place(addElement(page, "div", `grid ${grid.tint}`), box);
    element.classList.toggle("outlined", grid.outlined);
    element.dataset.grid = grid.id;
    const width = box[2] / grid.cols.shown.length;
    const height = box[3] / grid.rows.shown.length;
    const cells = this.sheet.gridCells[index].filter((cell) => cell.origin !== "absent");
    this.grids.push({ element, cells, room: width - 7 });
    for (const cell of cells) {
      const cellBox = place(addElement(element, "div"), [cell.col * width, cell.row * height, width + 1, height + 1]);
      addElement(cellBox, "span");
      this.boxes.set(cell, cellBox);
      this.cellOf.set(cellBox, cell);
    }
  }

  /** @param {Cell} cell */
  boxOf(cell) {
    return /** @type {HTMLElement} */ (this.boxes.get(cell));
  }

  /** @param {EventTarget | null} target */
  cellAt(target) {
    const box = target instanceof Element && target.closest(".cell");
    return box ? this.cellOf.get(box) : undefined;
  }

  /** After a change of language. */
  write() {
    for (const plot of this.plots) plot.drawScales();
    for (const { element, words } of this.labels) element.textContent = this.sheet.localize(words);
    const fonts = this.labels.map(({ element }) => getComputedStyle(element).fontFamily);
    this.labels.forEach(({ element, words, room }, i) => {
      if (room === undefined) return;
      const text = this.sheet.localize(words);
      const size = sizeToFit(text, room - 2, `14px ${fonts[i]}`);
      element.style.fontSize = `${Math.max(size, 11)}px`;
      if (size < 11) element.title = text;
    });
  }

  /** @param {(cell: Cell) => boolean} isKnown */
  writeCells(isKnown) {
    for (const { element, cells, room } of this.grids) {
      const texts = cells.map((cell) => (isKnown(cell) ? cellText(this.sheet, cell) : ""));
      cells.forEach((cell, i) => (this.boxOf(cell).children[0].textContent = texts[i]));
      const font = `${cells.some(isComputed) ? "bold" : ""} 14px ${this.fontFamily}`;
      element.style.fontSize = `${Math.max(sizeToFit(texts.join("\n"), room, font), 10)}px`;
    }
  }

  /** Scales each section to fill the stage. */
  fit() {
    const { clientWidth, clientHeight } = this.stage;
    for (const { section, frame, page } of this.pages) {
      const across = (clientWidth - 34) / section.width;
      const down = (clientHeight - SECTION_HEADING) / section.height;
      const natural = Math.max(1, clientWidth / 1200);
      // If it must scroll down anyway, it may as well be large.
      const fitting = Math.min(across, down < LEAST_SCALE ? natural : down, 1.3 * natural);
      const scale = this.overview ? fitting : Math.max(LEAST_SCALE, fitting);
      page.style.transform = `scale(${scale})`;
      place(frame, [0, 0, section.width * scale, section.height * scale]);
    }
  }

  /**
   * @param {(cell: Cell) => boolean} isFilled
   * @param {Set<Cell>} inStep
   * @param {Cell | undefined} current
   * @param {boolean} quizzing
   */
  show(isFilled, inStep, current, quizzing) {
    const { sheet } = this;
    const operands = new Set(current && (quizzing ? sheet.operands(current.formula) : sheet.operandsUsed(current)));
    for (const [cell, box] of this.boxes) {
      const looks = {
        cell: true,
        computed: isComputed(cell),
        empty: !isFilled(cell),
        zero: cell.value === 0 && !cell.choices && !(quizzing && isQuestion(cell)),
        edited: isEdited(cell) && !quizzing,
        "in-step": inStep.has(cell),
        operand: operands.has(cell),
        current: cell === current,
      };
      const className = Object.entries(looks).flatMap(([look, on]) => (on ? [look] : [])).join(" ");
      if (box.className !== className) box.className = className;
    }
    for (const plot of this.plots) plot.update(isFilled, current);
  }

  /**
   * Scrolls only if it must, to fill the stage with a cell's section and to show the cell,
   * then the rest of its step if that fits, then as many operands as fit, the nearest first.
   * @param {Cell | undefined} cell
   * @param {Cell[]} step
   * @param {Cell[]} operands
   */
  reveal(cell, step, operands) {
    const box = cell && this.boxes.get(cell);
    const holder = box && box.closest("section");
    if (!box || !holder) return;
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
      for (const rects of [[own], rectsOf(step), ...nearest.map((rect) => [rect])]) {
        const from = Math.max(section[near], Math.min(low, ...rects.map((rect) => rect[near] - CELL_MARGIN)));
        const to = Math.min(section[far], Math.max(high, ...rects.map((rect) => rect[far] + CELL_MARGIN)));
        if (to - from <= room) [low, high] = [from, to];
      }
      const inView = low >= stage[near] - 1 && high <= stage[near] + room + 1;
      const wanted = inView ? stage[near] : (low + high - room) / 2;
      const [, inSection] = [section[near], wanted, section[far] - room].sort((a, b) => a - b);
      return Math.min(low, Math.max(inSection, high - room)) - stage[near];
    };
    this.stage.scrollBy(shift("left", "right", this.stage.clientWidth), shift("top", "bottom", this.stage.clientHeight));
  }
}
