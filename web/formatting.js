// Formats numbers, cells and formulas exactly as src/sheet/formatting.cpp does.

/**
 * The value that shortNumber writes.
 * @param {number} value
 */
function shownValue(value) {
  const size = Math.abs(value);
  const toDigits = (/** @type {number} */ digits) => Number(value.toPrecision(digits));
  if (size === 0 || !Number.isFinite(size)) return value;
  if (size < 1e-3) return toDigits(2);
  if (size >= 1e7) return toDigits(3);
  if (size >= 1 && Math.abs(toDigits(5) - value) < 1e-12 * size) return toDigits(5);
  if (size >= 1000) return size < 1e6 ? toDigits(6) : OPERATIONS.round(value, 0);
  return size < 10 ? OPERATIONS.round(value, 4) : toDigits(4);
}

/** @param {number} value */
function written(value) {
  const size = Math.abs(value);
  const text = size > 0 && (size < 1e-3 || size >= 1e7) ? value.toExponential() : String(value);
  return text.replace("Infinity", "∞").replace("e+", "e").replace(/-/g, "−");
}

/** @param {number} value */
function shortNumber(value) {
  return written(shownValue(value));
}

/** @param {number} value */
function longNumber(value) {
  return written(Number(value.toPrecision(8)));
}

/**
 * @param {Sheet} sheet
 * @param {Cell} cell
 */
function cellText(sheet, cell, value = cell.value) {
  if (Number.isNaN(value) || (cell.choices && value < 0)) {
    const source = typeof cell.formula === "object" && "cell" in cell.formula ? sheet.cells[cell.formula.cell] : cell;
    return source.origin === "given" ? sheet.word("missing") : "?";
  }
  return cell.choices ? sheet.localize(cell.choices[value]) : shortNumber(value);
}

/**
 * "W₁[2,3]". A cell of an echo has the name of the cell that it copies.
 * @param {Sheet} sheet
 * @param {Cell} cell
 * @returns {string}
 */
function cellName(sheet, cell) {
  const { symbol, rows, cols, tint } = cell.grid;
  if (tint === "echo" && cell.formula) return cellName(sheet, sheet.operands(cell.formula)[0]);
  const indices = [];
  if (rows.total > 1) indices.push(rows.shown[cell.row] + 1);
  if (cols.total > 1) indices.push(cols.shown[cell.col] + 1);
  return sheet.localize(symbol).replace("\n", " ") + (indices.length > 0 ? `[${indices.join(",")}]` : "");
}

const [SUM, PRODUCT, POWER, ATOM] = [0, 1, 2, 3];
/** @type {Record<string, number>} */
const PRECEDENCE = {
  add: SUM, subtract: SUM, multiply: PRODUCT, divide: PRODUCT, negate: PRODUCT, power: POWER, sqrt: POWER,
};
/**
 * Each operator's sign, and the least precedence at which its later operands need no brackets.
 * @type {Record<string, [string, number]>}
 */
const CHAINS = {
  add: [" + ", SUM], subtract: [" − ", PRODUCT], multiply: [" × ", PRODUCT], divide: [" / ", POWER],
};
/** @type {Record<string, string>} */
const FUNCTION_NAMES = { normal_cdf: "Φ", arg_max: "argmax", arg_min: "argmin" };

/**
 * @param {Token[][]} parts
 * @param {string} separator
 */
function joinTokens(parts, separator) {
  return parts.flatMap((part, i) => (i === 0 ? part : [separator, ...part]));
}

/** @param {Token[]} tokens */
function plainText(tokens) {
  return tokens.map((token) => (typeof token === "string" ? token : token.text)).join("");
}

/** Formats one formula, and gathers the reasons for the branches that it takes. */
class FormulaFormatter {
  /**
   * @param {Sheet} sheet
   * @param {(cell: Cell) => string} textOf
   */
  constructor(sheet, textOf, numberText = shortNumber) {
    this.sheet = sheet;
    this.textOf = textOf;
    this.numberText = numberText;
    /** @type {Token[][]} */
    this.reasons = [];
  }

  /**
   * @param {Formula} formula
   * @returns {Token[]}
   */
  format(formula, least = SUM, leads = true) {
    if (Array.isArray(formula)) {
      if (PRECEDENCE[formula[0]] < least) return ["(", ...this.format(formula), ")"];
      if (isBranch(formula)) return this.format(this.takeBranch(formula), least, leads);
    }
    const tokens = this.withoutBrackets(formula, leads);
    return !leads && plainText(tokens).startsWith("−") ? ["(", ...tokens, ")"] : tokens;
  }

  /**
   * @param {Formula} formula
   * @param {boolean} leads
   * @returns {Token[]}
   */
  withoutBrackets(formula, leads) {
    if (typeof formula === "number") return [this.numberText(formula)];
    if (!Array.isArray(formula)) return this.sheet.operands(formula).map((cell) => ({ cell, text: this.textOf(cell) }));
    const [op, first, ...rest] = formula;
    if (op in CHAINS) {
      const [sign, least] = CHAINS[op];
      const head = this.format(first, PRECEDENCE[op], leads);
      return joinTokens([head, ...rest.map((operand) => this.format(operand, least, false))], sign);
    }
    if (op === "negate") return ["−", ...this.format(first, PRODUCT, false)];
    if (op === "sqrt") return ["√", ...this.format(first, ATOM, false)];
    if (op === "power") {
      const base = this.format(first, ATOM, false);
      return rest[0] === 2 ? [...base, "²"] : [...base, "^", ...this.format(rest[0], ATOM, false)];
    }
    const operands = [first, ...rest].map((operand) => this.format(operand));
    return [`${FUNCTION_NAMES[op] || op}(`, ...joinTokens(operands, ", "), ")"];
  }

  /** @param {Operation} branch */
  takeBranch(branch) {
    const { sheet } = this;
    const [op, subject, ...rest] = branch;
    const { holds, taken } = sheet.chooseBranch(branch);
    const [cell] = Array.isArray(subject) ? [] : sheet.operands(subject);
    const name = cell ? [cellName(sheet, cell)] : this.format(subject);
    const others = rest.slice(0, -2).map((other) => cellText(sheet, sheet.operands(subject)[0], sheet.evaluate(other)));
    if (op === "if_positive" && Array.isArray(subject) && subject[0] === "subtract") {
      this.reasons.push([...this.format(subject[1]), holds ? " > " : " ≤ ", ...this.format(subject[2])]);
    } else if (op === "if_positive") {
      this.reasons.push([...name, ...(cell ? [" = ", ...this.format(subject)] : []), holds ? " > 0" : " ≤ 0"]);
    } else if (op === "if_equal") {
      this.reasons.push([...name, holds ? " = " : " ≠ ", others[0]]);
    } else if (op === "if_among") {
      this.reasons.push([...this.format(subject), holds ? " ∈ {" : " ∉ {", others.join(", "), "}"]);
    } else if (holds) {
      this.reasons.push([sheet.word("isMissing")]);
    }
    return taken;
  }
}

/**
 * The relative error of a cell's arithmetic, if it is done with the rounded numbers that are shown.
 * @param {Sheet} sheet
 * @param {Cell} cell
 */
function errorAsShown(sheet, { value, formula }) {
  const result = shownValue(value);
  const worked = formula === undefined ? value : evaluate(formula, (index) => shownValue(sheet.cells[index].value));
  return worked === result || Number.isNaN(result) ? 0 : Math.abs((worked - result) / result);
}

/**
 * Whether a condition would read like "since 1.7e9 ≤ 1.7e9" although its numbers differ.
 * @param {Sheet} sheet
 * @param {Cell} cell
 */
function comparesValuesShownAlike(sheet, { formula }) {
  if (!Array.isArray(formula) || !isBranch(formula)) return false;
  const values = sheet.operands(formula).map((operand) => operand.value);
  return new Set(values.map(shownValue)).size < new Set(values).size;
}

/**
 * "z₁[2] = 1 × 2 + (−5) × 1 = −3"
 * @param {Sheet} sheet
 * @param {Cell} cell
 * @returns {Token[]}
 */
function arithmetic(sheet, cell) {
  const error = errorAsShown(sheet, cell);
  const inFull = !(error <= 0.05) || comparesValuesShownAlike(sheet, cell);
  const formatter = new FormulaFormatter(
    sheet,
    (operand) => (inFull && !operand.choices ? longNumber(operand.value) : cellText(sheet, operand)),
    inFull ? longNumber : shortNumber,
  );
  const result = { cell, text: cellText(sheet, cell) };
  const working = cell.formula === undefined ? [result] : formatter.format(cell.formula);
  const line = [
    cellName(sheet, cell),
    ...([result.text, cell.choices && shortNumber(cell.value)].includes(plainText(working)) ? [] : [" = ", ...working]),
    error <= 1e-9 ? " = " : " ≈ ",
    result,
  ];
  if (formatter.reasons.length === 0) return line;
  const [before, between, after] = sheet.word("since").split(/\{\d\}/);
  const distinct = new Map(formatter.reasons.map((reason) => [plainText(reason), reason]));
  return [before, ...line, between, ...joinTokens([...distinct.values()], ", "), after];
}

/**
 * "δ₂[2] × a₁[3]", or nothing if that would be too long to help.
 * @param {Sheet} sheet
 * @param {Cell} cell
 */
function inSymbols(sheet, cell) {
  if (cell.formula === undefined || cell.grid.tint === "echo") return "";
  const formatter = new FormulaFormatter(sheet, (operand) => cellName(sheet, operand));
  const tokens = formatter.format(cell.formula);
  const mentions = tokens.filter((token) => typeof token !== "string").length;
  return mentions === 0 || mentions > 6 ? "" : plainText(tokens);
}
