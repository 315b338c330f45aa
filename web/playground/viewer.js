// Shows a worksheet or a report over the playground. Each is the page that the command line would write.

class Viewer {
  constructor() {
    this.dialog = /** @type {HTMLDialogElement} */ (byId("viewer"));
    this.shown = 0;
    byId("closeViewer").onclick = () => this.dialog.close();
    this.dialog.onclose = () => {
      this.shown++;
      byId("viewed").replaceChildren();
    };
  }

  /**
   * @param {Promise<Reply & { checkedCells?: number }>} coming
   * @param {string} name to save it under
   * @param {() => (() => void) | undefined} nextStep gives what trains one more step, if anything does
   */
  async show(coming, name, nextStep = () => undefined) {
    const turn = ++this.shown;
    if (!this.dialog.open) this.dialog.showModal();
    byId("trainOn").hidden = byId("savePage").hidden = true;
    byId("viewerNotes").replaceChildren();
    say(byId("viewerStatus"), word("working")).className = "";
    try {
      const { bytes, checkedCells, notes } = await coming;
      if (turn !== this.shown) return;
      say(byId("viewerStatus"), checkedCells ? word("checked", checkedCells) : "").className = "checked";
      listNotes(byId("viewerNotes"), checkedCells ? notes : []);
      const next = nextStep();
      Object.assign(byId("trainOn"), { hidden: !next, onclick: next });
      Object.assign(byId("savePage"), { hidden: false, onclick: () => download(name, bytes) });
      this.embed(new TextDecoder().decode(bytes));
    } catch (error) {
      if (turn !== this.shown) return;
      say(byId("viewerStatus"), wordsOfError(error)).className = "problem";
      byId("viewed").replaceChildren();
    }
  }

  /** @param {string} page */
  embed(page) {
    const frame = say(document.createElement("iframe"), word("worksheet"), "title");
    frame.srcdoc = page;
    frame.onload = () => {
      const inner = /** @type {Document} */ (frame.contentDocument);
      // Its links within the page would otherwise lead to the playground's address.
      addElement(inner.head, "base").href = "about:srcdoc";
      inner.addEventListener("keydown", (event) => event.key === "Escape" && !event.defaultPrevented && this.dialog.close());
      frame.focus();
    };
    byId("viewed").replaceChildren(frame);
  }
}
