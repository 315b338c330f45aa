// Turns the given cells into fields.

/**
 * NaN for an empty field, and undefined for anything that is no number.
 * @param {string} typed perhaps with the minus sign that the sheet prints, or full-width digits
 */
function parseTyped(typed) {
  const text = typed.normalize("NFKC").replace(/[−–]/g, "-").replace("。", ".").trim();
  if (text === "") return NaN;
  return Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/**
 * @param {Sheet} sheet
 * @param {Cell} cell
 * @param {HTMLElement} box
 * @param {() => void} changed
 */
function addChoiceField(sheet, cell, box, changed) {
  const field = addElement(box, "select");
  for (const choice of cell.choices || []) addElement(field, "option", "", sheet.localize(choice));
  field.selectedIndex = cell.value;
  field.onchange = () => {
    sheet.edit(cell, field.selectedIndex);
    changed();
  };
  return field;
}

/**
 * @param {Sheet} sheet
 * @param {Cell} cell
 * @param {HTMLElement} box
 * @param {() => void} changed
 */
function addNumberField(sheet, cell, box, changed) {
  const field = addElement(box, "input");
  const fillsIt = (/** @type {Cell} */ { formula }) =>
    Array.isArray(formula) && formula[0] === "if_missing" && sheet.operands(formula)[0] === cell;
  field.onfocus = () => {
    field.value = Number.isNaN(cell.value) ? "" : String(cell.value);
    field.select();
  };
  field.oninput = () => {
    const value = parseTyped(field.value);
    const valid = value !== undefined && (!Number.isNaN(value) || sheet.cells.some(fillsIt));
    field.setCustomValidity(valid ? "" : sheet.word("notNumber"));
    if (valid) sheet.edit(cell, value);
    changed();
  };
  field.onkeydown = (event) => {
    if (event.key === "Enter" && field.reportValidity()) field.select();
  };
  field.onblur = () => field.setCustomValidity("");
  return field;
}

/**
 * A field shows only while it has the focus; at other times its cell's text shows through.
 * @param {SheetView} view
 * @param {boolean} editing
 * @param {() => void} changed
 */
function setFields(view, editing, changed) {
  for (const field of view.stage.querySelectorAll(".cell input, .cell select")) field.remove();
  for (const [cell, box] of editing ? view.boxes : []) {
    if (cell.origin !== "given") continue;
    const field = (cell.choices ? addChoiceField : addNumberField)(view.sheet, cell, box, changed);
    field.setAttribute("aria-label", cellName(view.sheet, cell));
  }
}
