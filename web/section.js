// One section on the stage: its cells, words, plots and slider, at the scale that the screen allows.

const LEAST_SCALE = 0.75; // any smaller is hard to read on a projector, so the page scrolls instead
const LEAST_NARROW_SCALE = 0.5; // a phone is held closer
const LOOSE_ZOOMS = [1.2, 1, 0.9, 0.8, 0.7, 0.62];
const NARROW_STAGE = 700;
const SECTION_HEADING = 34;
const PAGE_MARGIN = 10;

/**
 * @param {Box[]} boxes
 * @returns {Box}
 */
function boundsOf(boxes) {
  const [left, top] = [0, 1].map((side) => Math.min(...boxes.map((box) => box[side])));
  const [right, bottom] = [0, 1].map((side) => Math.max(...boxes.map((box) => box[side] + box[side + 2])));
  return [left, top, right - left, bottom - top];
}

class SectionView {
  /**
   * @param {Sheet} sheet
   * @param {Section} section
   * @param {HTMLElement} stage
   * @param {() => void} changed
   */
  constructor(sheet, section, stage, changed) {
    this.sheet = sheet;
    this.section = section;
    this.stage = stage;
    this.holder = addElement(stage, "section");
    const heading = addElement(this.holder, "div", "heading");
    /** @type {{element: HTMLElement, words: Words, room?: number}[]} */
    this.labels = [{ element: addElement(heading, "h2"), words: section.title }];
    // On a phone, the list of steps is closed, and the summary with it.
    if (section === sheet.data.sections[sheet.steps[0].section])
      this.labels.push({ element: addElement(heading, "p", "summary"), words: sheet.data.summary });
    this.heading = heading;
    this.frame = addElement(this.holder, "div", "frame");
    this.page = place(addElement(this.frame, "div", "page"), [0, 0, section.width, section.height]);
    this.loose = addElement(this.holder, "div", "loose");
    if (section.divider) place(addElement(this.page, "div", "divider"), [section.divider, 0, 1, section.height]);
    for (const { text, box, look } of section.texts) {
      this.labels.push({ element: place(addElement(this.page, "div", look), box), words: text, room: box[2] });
    }
    if (section.table) this.drawTable(section.table);
    this.figures = section.plots.map((plot) => {
      const element = place(addElement(this.page, "div", "figure"), plot.box);
      // On a phone, a network's diagram comes before the other plots, since its edges light up with the cells.
      if (plot.series.some(({ mark }) => mark === "nodes")) element.style.order = "-1";
      return { element, title: addElement(element, "div", "title"), view: new PlotView(sheet, plot, element) };
    });
    if (section.slider) {
      this.slider = new FrameSlider(sheet, section.slider, heading, (frame) => {
        for (const { view } of this.figures) view.moveTo(frame);
        this.writeTitles();
        changed();
      });
      for (const { view } of this.figures) view.moveTo(section.slider.firstShown);
    }
    /** @type {Box} */
    this.bounds = [0, 0, section.width, section.height];
    this.usualScale = 1;
  }

  /** @param {Words[][]} rows */
  drawTable(rows) {
    const table = addElement(this.loose, "table");
    rows.forEach((row, r) => {
      const line = addElement(table, "tr");
      row.forEach((words, c) => {
        const heads = c === 0 || (r === 0 && row[0] === "");
        this.labels.push({ element: addElement(line, heads ? "th" : "td"), words });
      });
    });
  }

  /** After a change of language. */
  write() {
    for (const { view } of this.figures) view.drawScales();
    for (const { element, words } of this.labels) {
      const text = this.sheet.localize(words);
      element.textContent = element.matches("td") ? withUnbrokenMaths(text) : text;
    }
    const fonts = this.labels.map(({ element }) => getComputedStyle(element).fontFamily);
    this.labels.forEach(({ element, words, room }, i) => {
      if (room === undefined) return;
      const text = this.sheet.localize(words);
      const size = sizeToFit(text, room - 2, element.matches(".symbol") ? 16 : 14, fonts[i]);
      element.style.fontSize = `${Math.max(size, 11)}px`;
      if (size < 11) element.title = text;
    });
    this.writeTitles();
    if (this.slider) this.slider.write();
  }

  writeTitles() {
    for (const { title, view } of this.figures) {
      const text = (title.textContent = this.sheet.localize(view.shown().title));
      title.style.fontSize = `${sizeToFit(text, view.plot.box[2] - 2, 14, getComputedStyle(title).fontFamily)}px`;
    }
  }

  /**
   * The scale at which a part of the page fills a stage of this width.
   * @param {Box} box
   */
  scaleToFit([, , width, height], stageWidth = this.stage.clientWidth) {
    const down = this.stage.clientHeight - Math.max(SECTION_HEADING, this.heading.offsetHeight + 2) - PAGE_MARGIN;
    return Math.min((stageWidth - 2 * PAGE_MARGIN) / width, down / height);
  }

  /** @param {boolean} overview whether to show the whole width, however small that makes it */
  fit(overview) {
    const { section, stage } = this;
    const isNarrow = stage.clientWidth < NARROW_STAGE;
    // On a narrow screen, the plots leave the page and follow it, as large as they fit.
    const boxes = [...section.grids, ...section.texts].map(({ box }) => box);
    const loose = this.figures.filter(({ view }) => isNarrow && !view.plot.followsRows);
    for (const figure of this.figures) {
      (loose.includes(figure) ? this.loose : this.page).append(figure.element);
      figure.element.style.setProperty("zoom", "");
      if (!loose.includes(figure)) boxes.push(figure.view.plot.box);
    }
    this.loose.style.width = `${stage.clientWidth - 2 * PAGE_MARGIN}px`;
    this.loose.hidden = this.loose.children.length === 0;
    this.frame.hidden = boxes.length === 0;
    if (boxes.length > 0) this.fitPage(boundsOf(boxes), overview);
    for (const zoom of loose.length > 0 ? LOOSE_ZOOMS : []) {
      for (const { element, view } of loose) {
        element.style.setProperty("zoom", String(Math.min(zoom, (stage.clientWidth - 30) / view.plot.box[2])));
      }
      if (this.holder.offsetHeight <= stage.clientHeight) break;
    }
  }

  /**
   * @param {Box} content
   * @param {boolean} overview
   */
  fitPage([left, top, width, height], overview) {
    const { section, stage } = this;
    const isNarrow = stage.clientWidth < NARROW_STAGE;
    this.bounds = isNarrow ? [left - 4, top - 4, width + 8, height + 8] : [0, 0, section.width, section.height];
    const least = isNarrow ? LEAST_NARROW_SCALE : LEAST_SCALE;
    const natural = Math.max(1, stage.clientWidth / 1200);
    const whole = Math.min(this.scaleToFit(this.bounds), (isNarrow ? 1 : 1.6) * natural);
    // If it must scroll down anyway, it may as well be large.
    const across = Math.min(natural, (stage.clientWidth - 2 * PAGE_MARGIN) / this.bounds[2]);
    this.usualScale = whole >= least ? whole : overview ? across : Math.max(across, LEAST_SCALE);
    this.setScale(this.usualScale);
  }

  /**
   * Zooms out if it must, to fit the wider of these parts that stays legible. If neither does, the page scrolls.
   * @param {Box} wide
   * @param {Box} narrow
   */
  makeRoom(wide, narrow) {
    const legible = this.stage.clientWidth < NARROW_STAGE ? LEAST_NARROW_SCALE : LEAST_SCALE;
    const fitting = (/** @type {Box} */ [x, y, width, height]) => this.scaleToFit([x, y, width + 8, height + 8]);
    const scale = fitting(wide) >= legible ? fitting(wide) : fitting(narrow);
    this.setScale(scale >= 0.8 * legible ? Math.min(this.usualScale, scale) : this.usualScale);
  }

  /** @param {number} scale */
  setScale(scale) {
    const [left, top, width, height] = this.bounds;
    this.page.style.transform = `scale(${scale}) translate(${-left}px, ${-top}px)`;
    place(this.frame, [0, 0, width * scale, height * scale]);
  }
}
