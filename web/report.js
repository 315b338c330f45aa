// The report: chapters of plots and tables, and worksheets that open over them.

const MOST_ROOMY_COLUMNS = 12;

class ReportPage {
  /** @param {ReportData} data */
  constructor(data) {
    this.data = data;
    this.language = data.language;
    this.dialog = /** @type {HTMLDialogElement} */ (byId("workings"));
    byId("close").onclick = () => this.dialog.close();
    byId("language").onclick = () => {
      this.language = this.language === "en" ? "zh" : "en";
      this.write();
    };
    window.onresize = () => this.fit();
    this.write();
  }

  /** @param {Words} words */
  localize(words) {
    return typeof words === "string" ? words : words[this.language];
  }

  write() {
    const { data } = this;
    const page = byId("report");
    document.documentElement.lang = this.language;
    document.title = byId("title").textContent = this.localize(data.title);
    byId("language").textContent = this.language === "en" ? "中文" : "English";
    byId("close").textContent = `← ${this.localize(data.words.close)}`;
    for (const part of [page, byId("contents")]) part.replaceChildren();
    this.writeFacts(page, data.summary).id = "summary";
    for (const words of data.warnings) addElement(page, "p", "warning", this.localize(words));
    for (const { id, title, figures } of data.chapters) {
      addElement(byId("contents"), "a", "", this.localize(title)).href = `#${id}`;
      const chapter = Object.assign(addElement(page, "section"), { id });
      addElement(chapter, "h2", "", this.localize(title));
      const row = addElement(chapter, "div", "figures");
      for (const { title, caption, animation, listing } of figures) {
        const figure = addElement(row, "figure");
        addElement(figure, "h3", "", this.localize(title));
        if (animation) this.drawAnimation(figure, animation);
        if (listing) this.drawListing(figure, listing);
        addElement(figure, "figcaption", "", this.localize(caption));
      }
    }
    addElement(byId("contents"), "a", "", this.localize(data.words.details)).href = "#details";
    addElement(page, "h2", "", this.localize(data.words.details)).id = "details";
    this.writeFacts(page, data.facts);
    for (const words of data.notes) addElement(page, "p", "note", this.localize(words));
    this.fit();
  }

  /**
   * @param {HTMLElement} page
   * @param {[Words, Words][]} facts
   */
  writeFacts(page, facts) {
    const list = addElement(page, "dl");
    for (const [label, words] of facts) {
      addElement(list, "dt", "", this.localize(label));
      addElement(list, "dd", "", this.localize(words));
    }
    return list;
  }

  /** Shrinks the plots that are wider than the screen. */
  fit() {
    const room = byId("report").clientWidth - 46;
    for (const canvas of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".canvas"))) {
      canvas.style.setProperty("zoom", String(Math.min(1, room / parseFloat(canvas.style.width))));
    }
  }

  /**
   * @param {HTMLElement} figure
   * @param {Animation} animation
   */
  drawAnimation(figure, animation) {
    const first = animation.frames[animation.firstShown];
    const canvas = place(addElement(figure, "div", "canvas"), first.box);
    const source = { localize: this.localize.bind(this), evaluate: Number, operands: () => [] };
    const show = () => {
      canvas.replaceChildren();
      new PlotView(source, animation.frames[animation.firstShown], canvas).update(() => true);
    };
    show();
    const key = addElement(figure, "div", "key");
    for (const { mark, colour, name } of first.series.filter(({ name }) => name !== "")) {
      const entry = addElement(key, "span");
      /** @type {Record<string, string>} */
      const look = colour > 0 ? { class: `${mark} coloured`, style: `--colour: ${colourOf(colour)}` } : { class: mark };
      const sample = addShape(entry, "svg", { class: "plot" });
      if (["line", "dashes"].includes(mark)) addShape(sample, "polyline", { ...look, points: "0,6 21,6" });
      else addShape(sample, "circle", { ...look, cx: 16, cy: 6, r: 4.5 });
      entry.append(this.localize(name));
    }
    if (animation.frames.length === 1) return;
    const holder = addElement(figure, "label", "slider");
    const slider = addElement(holder, "input");
    Object.assign(slider, { type: "range", min: 0, max: animation.frames.length - 1, value: animation.firstShown });
    const label = addElement(holder, "output", "", this.localize(first.title));
    slider.oninput = () => {
      animation.firstShown = slider.valueAsNumber;
      label.textContent = this.localize(animation.frames[animation.firstShown].title);
      show();
    };
  }

  /**
   * @param {HTMLElement} figure
   * @param {Listing} listing
   */
  drawListing(figure, { rows, wordColumns, endsInWords, shades, sheets }) {
    const dense = Math.max(rows.length, rows[0].length) > MOST_ROOMY_COLUMNS;
    const table = addElement(addElement(figure, "div", "listing"), "table", dense ? "dense" : "");
    rows.forEach((row, r) => {
      const line = addElement(table, "tr");
      row.forEach((words, c) => {
        const isLast = endsInWords && c === row.length - 1;
        const look = isLast ? "words last" : c < wordColumns ? "words" : "";
        const cell = addElement(line, r === 0 ? "th" : "td", look, isLast ? "" : this.localize(words));
        // A line may break between two options, but not at their dashes.
        for (const part of isLast ? this.localize(words).split(/ (?=--)/) : [])
          cell.append(addElement(cell, "span", "", part), " ");
        const shade = (shades[r - 1] || [])[c - wordColumns];
        const hue = shade > 0 ? "accent" : "red";
        if (shade) cell.style.background = `color-mix(in srgb, var(--${hue}) ${45 * Math.abs(shade)}%, transparent)`;
      });
      if (r === 0 || sheets.length === 0) return;
      const button = addElement(addElement(line, "td"), "button", "", this.localize(this.data.words.open));
      button.onclick = () => this.open(sheets[r - 1]);
    });
  }

  /** @param {SheetData} sheet */
  open(sheet) {
    const frame = /** @type {HTMLIFrameElement} */ (byId("sheet"));
    // With no "<" left, no text in the data can end its script element.
    const data = JSON.stringify({ ...sheet, language: this.language }).replace(/</g, "\\u003c");
    this.dialog.showModal();
    frame.title = this.localize(sheet.title);
    frame.onload = () => frame.focus();
    frame.srcdoc = this.data.player.replace("/* data */", () => data);
  }
}

document.addEventListener("DOMContentLoaded", () => new ReportPage(pageData()));
