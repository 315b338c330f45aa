// The Learn tab's controls for the points.

class DataPanel {
  /** @param {LearnTab} tab */
  constructor(tab) {
    this.tab = tab;
    this.shapes = DATA_SETTINGS.data.map((data) => {
      const button = addElement(byId("shapes"), "button");
      button.onclick = () => tab.changeRecipe({ data });
      const canvas = addElement(button, "canvas");
      say(addElement(button, "span"), word(data));
      return { data, button, canvas };
    });
    this.selects = Object.fromEntries(["points", "noise", "classes"].map((name) => {
      const values = [...DATA_SETTINGS[name]].sort((a, b) => Number(a) - Number(b));
      return [name, addSelect(byId("recipe"), word(name), values.map((value) => [value, value]), "",
        (value) => tab.changeRecipe({ [name]: value }))];
    }));
    byId("shuffle").onclick = () => tab.changeRecipe({ seed: String(Number(tab.scene.recipe.seed) + 1) });
    byId("clear").onclick = () => {
      this.input("draw0").checked = true;
      tab.useDrawn([]);
    };
    byId("savePoints").onclick = () => download("points.csv", this.csv());
    byId("tools").onchange = () => this.show();
  }

  /** @param {string} value */
  input(value) {
    return /** @type {HTMLInputElement} */ (byId("tools").querySelector(`[value=${value}]`));
  }

  /** What a click on a plot does. */
  tool() {
    const { value } = /** @type {HTMLInputElement} */ (byId("tools").querySelector(":checked"));
    return { tool: value.replace(/\d/, ""), label: Number(value.replace(/\D+/, "")) };
  }

  csv() {
    const { points } = this.tab;
    const rows = this.tab.isRegression() ? [["x", "y"], ...points.map(([x, y]) => [x, y])]
      : [["x1", "x2", "class"], ...points.map(([x, y, label]) => [x, y, "ABCD"[label]])];
    return rows.map((row) => `${row.join(",")}\n`).join("");
  }

  show() {
    const { recipe, drawn } = this.tab.scene;
    for (const { data, button } of this.shapes) button.setAttribute("aria-pressed", String(data === recipe.data && !drawn));
    // A change to these would replace a drawing.
    for (const [name, select] of Object.entries(this.selects)) {
      Object.assign(select, { value: recipe[name], disabled: !!drawn });
    }
    this.selects.classes.disabled = !!drawn || ["xor", "moons", "curve"].includes(recipe.data);
    const isRegression = this.tab.isRegression();
    if (isRegression && this.tool().label > 0) this.input("draw0").checked = true;
    for (const label of [1, 2, 3]) this.input(`draw${label}`).disabled = isRegression;
    byId("cards").dataset.tool = this.tool().tool;
    say(byId("toolHint"), word(`${this.tool().tool}Hint`));
  }

  async drawThumbnails() {
    const { extent } = playgroundData();
    for (const { data, canvas } of this.shapes) {
      const points = await this.tab.makePoints({ data, points: "200", classes: "2", noise: "0.05", seed: "0" });
      const side = 120;
      const context = /** @type {CanvasRenderingContext2D} */ (
        Object.assign(canvas, { width: side, height: side }).getContext("2d"));
      for (const [x, y, label] of points) {
        traceMarker(context, (1 + x / extent) * side / 2, (1 - y / extent) * side / 2, 0, 2.6);
        Object.assign(context, { fillStyle: PALETTE[label] }).fill();
      }
    }
  }
}
