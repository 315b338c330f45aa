// The arithmetic of one cell, and where its value came from.

/**
 * @param {Sheet} sheet
 * @param {Cell} cell
 * @param {boolean} filled
 */
function provenance(sheet, cell, filled) {
  const { rows, cols, note } = cell.grid;
  const symbols = inSymbols(sheet, cell);
  const isCopy = sheet.operands(cell.formula || 0).some((operand) => cellName(sheet, operand) === symbols);
  const origin = isEdited(cell)
    ? sheet.word(cell.stale ? "stale" : "edited")
    : (!isCopy && sheet.localize(note)) || sheet.word(cell.origin);
  // Further digits would show only the rounding of binary numbers.
  const precise = Number(cell.value.toPrecision(10));
  const exact = filled && !cell.choices && Number.isFinite(precise) && shownValue(precise) !== precise;
  return [
    symbols && `${cellName(sheet, cell)} = ${symbols}`,
    ...[rows.names[cell.row], cols.names[cell.col]].map((name) => name && sheet.localize(name)),
    exact && written(precise),
    origin,
  ].filter(Boolean).join("  ·  ");
}

/**
 * An empty cell shows what it will need, but not its answer.
 * @param {Sheet} sheet
 * @param {Cell | undefined} cell
 * @param {(cell: Cell) => boolean} isFilled
 */
function showArithmetic(sheet, cell, isFilled) {
  const line = byId("arithmetic");
  line.replaceChildren();
  byId("provenance").textContent = cell ? provenance(sheet, cell, isFilled(cell)) : "";
  if (!cell) return;
  const tokens = isFilled(cell) ? arithmetic(sheet, cell) : [cellName(sheet, cell), " = ?"];
  for (const token of tokens) {
    if (typeof token === "string") line.append(token);
    else addElement(line, "span", token.cell === cell ? "result" : "chip", token.text).title = cellName(sheet, token.cell);
  }
  line.classList.toggle("long", (line.textContent || "").length > 52);
}
