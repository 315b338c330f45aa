// The controls of one model's settings.

/**
 * A box for each hidden layer's width, and buttons that add and remove a layer.
 * @param {Element} parent
 * @param {Setting} setting
 * @param {string} value
 * @param {(value: string) => void} change
 */
function addLayersField(parent, setting, value, change) {
  const field = say(addElement(parent, "div", "field"), setting.label, "aria-label");
  field.setAttribute("role", "group");
  say(addElement(field, "span"), setting.label);
  const row = addElement(field, "div", "layers");
  const boxes = addElement(row, "span");
  const inputs = () => [...boxes.querySelectorAll("input")];
  const changed = () => {
    for (const input of inputs()) input.value = String(Math.max(1, Math.min(MAX_NEURONS, Math.round(Number(input.value)))));
    change(inputs().map((input) => input.value).join(","));
  };
  const addBox = (/** @type {string} */ width) =>
    Object.assign(nameControl(addElement(boxes, "input"), word("neurons", inputs().length)),
      { type: "number", min: 1, max: MAX_NEURONS, value: width, onchange: changed });
  value.split(",").forEach(addBox);
  const resize = (/** @type {boolean} */ grows) => () => {
    const count = inputs().length;
    if (count === (grows ? MAX_LAYERS : 1)) return;
    if (grows) addBox(inputs()[count - 1].value);
    else inputs()[count - 1].remove();
    changed();
  };
  nameControl(addButton(row, "−", resize(false)), word("removeLayer"));
  nameControl(addButton(row, "+", resize(true)), word("addLayer"));
  return field;
}

/**
 * @param {ModelChoice} choice
 * @param {Setting} setting
 */
function applies({ options }, { needs: [option, values] }) {
  return option === "" || values.includes(options[option]);
}

/**
 * The options to train with.
 * @param {ModelChoice} choice
 * @returns {Options}
 */
function chosenOptions(choice) {
  const given = choice.model.settings.filter((setting) => applies(choice, setting) && choice.options[setting.option] !== "");
  return Object.fromEntries(given.map(({ option }) => [option, choice.options[option]]));
}

/**
 * @param {HTMLElement} holder
 * @param {ModelChoice} choice it is changed in place
 * @param {() => void} changed
 */
function fillSettings(holder, choice, changed) {
  holder.replaceChildren();
  const { model, options } = choice;
  let showsAll = model.settings.some(({ option, initial, isAdvanced }) => isAdvanced && options[option] !== initial);
  const fields = model.settings.map((setting) => {
    const change = (/** @type {string} */ value) => {
      options[setting.option] = value;
      showFields();
      changed();
    };
    if (setting.choices.length === 0) return addLayersField(holder, setting, options[setting.option], change);
    const select = addSelect(holder, setting.label, setting.choices, options[setting.option], change);
    return /** @type {HTMLElement} */ (select.parentElement);
  });
  const more = addButton(holder, word("moreSettings"), () => {
    showsAll = !showsAll;
    showFields();
  }, "quiet");
  more.hidden = !model.settings.some(({ isAdvanced }) => isAdvanced);
  function showFields() {
    more.setAttribute("aria-expanded", String(showsAll));
    model.settings.forEach((setting, i) => {
      fields[i].hidden = !applies(choice, setting) || (setting.isAdvanced && !showsAll);
    });
  }
  showFields();
}
