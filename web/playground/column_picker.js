// The controls that choose a table's target and its inputs.

class ColumnPicker {
  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    /** @type {{ name: string, isLeftOut: boolean, box: HTMLInputElement }[]} */
    this.columns = [];
    this.target = addSelect(byId("target"), word("target"), [], "", (name) => {
      this.showTarget(name);
      changed();
    });
    const tasks = ["", "classification", "regression"];
    this.task = addSelect(byId("target"), word("task"), tasks.map((task) => [task, word(task || "anyTask")]), "", changed);
  }

  forget() {
    this.columns = [];
    this.showTarget("");
  }

  /**
   * The choices so far stay with the columns of the same names.
   * @param {TableReply} table
   */
  list({ names, leftOut, columns }) {
    const [target, task] = [this.target.value, this.task.value];
    const earlier = new Map(this.columns.map(({ name, box }) => [name, box.checked]));
    this.target.replaceChildren(...names.map((name) => new Option(name, name)));
    this.columns = [];
    listRows(byId("columnList"), columns.map((row) => row.slice(1)), (cell, row) => {
      if (row === 0) return void say(cell, word("input"));
      const [name, isLeftOut] = [names[row - 1], leftOut[row - 1]];
      const box = nameControl(addElement(cell, "input"), word("useColumn", name));
      Object.assign(box, { type: "checkbox", checked: earlier.has(name) ? earlier.get(name) : !isLeftOut });
      box.onchange = this.changed;
      this.columns.push({ name, isLeftOut, box });
    });
    this.showTarget(target);
    this.task.value = task;
  }

  /** @param {string} target */
  showTarget(target) {
    this.target.value = target;
    this.task.value = "";
    for (const { name, box } of this.columns) box.hidden = name === target;
  }

  /** @returns {Options} */
  options() {
    // A column that the engine leaves out by itself is not dropped, since it may still group the rows.
    const overruled = (/** @type {boolean} */ isUsed) => this.columns
      .filter(({ isLeftOut, box }) => !box.hidden && box.checked === isUsed && isLeftOut === isUsed)
      .map(({ name }) => `"${name.replace(/"/g, '""')}"`).join(",");
    const all = { target: this.target.value, task: this.task.value, drop: overruled(false), keep: overruled(true) };
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== ""));
  }
}
