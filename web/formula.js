// The operations of src/sheet/formula.h, for computing again after an edit.

/**
 * Φ, by Abramowitz and Stegun 26.2.17.
 * @param {number} x
 */
function normalCdf(x) {
  const t = 1 / (1 + 0.2316419 * Math.abs(x));
  const series = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153];
  const tail = (Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI)) * t * series.reduce((sum, c) => sum * t + c);
  return x > 0 ? 1 - tail : tail;
}

/** @type {Record<string, (...operands: number[]) => number>} */
const OPERATIONS = {
  add: (...terms) => terms.reduce((a, b) => a + b),
  subtract: (a, b) => a - b,
  multiply: (...factors) => factors.reduce((a, b) => a * b),
  divide: (a, b) => a / b,
  negate: (a) => -a,
  power: Math.pow,
  sqrt: Math.sqrt,
  exp: Math.exp,
  ln: Math.log,
  tanh: Math.tanh,
  asinh: Math.asinh,
  normal_cdf: normalCdf,
  max: Math.max,
  min: Math.min,
  round: (x, decimals) => (Math.sign(x) * Math.round(Math.abs(x) * 10 ** decimals)) / 10 ** decimals,
  stale: () => NaN,
  arg_max: (...values) => values.indexOf(Math.max(...values)),
  arg_min: (...values) => values.indexOf(Math.min(...values)),
};

/**
 * @param {Formula} formula
 * @returns {formula is Operation}
 */
function isBranch(formula) {
  return Array.isArray(formula) && formula[0].startsWith("if_");
}

/**
 * @param {Operation} branch
 * @param {(cell: number) => number} valueOf
 */
function chooseBranch([op, ...operands], valueOf) {
  const x = evaluate(operands[0], valueOf);
  const matches = operands.slice(1, -2).some((other) => x === evaluate(other, valueOf));
  const holds = op === "if_missing" ? Number.isNaN(x) : op === "if_positive" ? x > 0 : matches;
  if (operands.length === 2) return { holds, taken: operands[holds ? 1 : 0] };
  return { holds, taken: operands[operands.length - (holds ? 2 : 1)] };
}

/**
 * @param {Formula} formula
 * @param {(cell: number) => number} valueOf
 * @returns {number}
 */
function evaluate(formula, valueOf) {
  if (typeof formula === "number") return formula;
  if (!Array.isArray(formula)) return valueOf(formula.cell);
  const [op, ...operands] = formula;
  if (isBranch(formula)) return evaluate(chooseBranch(formula, valueOf).taken, valueOf);
  return OPERATIONS[op](...operands.map((operand) => evaluate(operand, valueOf)));
}

/**
 * Every cell that a formula mentions, on all branches.
 * @param {Formula | undefined} formula
 * @returns {number[]}
 */
function cellsIn(formula) {
  if (formula === undefined || typeof formula === "number") return [];
  if (!Array.isArray(formula)) return [formula.cell];
  const [, ...operands] = formula;
  return operands.flatMap(cellsIn);
}
