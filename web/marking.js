// The rules of src/course/marking.cpp, for the quiz. A test checks that the two agree.

const EXACT = 1e-4;
const REPEATS_OF_A_GUESS = 3;

/**
 * @param {number} a
 * @param {number} b
 */
function agree(a, b) {
  return Math.abs(a - b) <= EXACT * Math.abs(b) + 1e-9;
}

/**
 * The fewest decimals that write it, up to 6.
 * @param {number} value
 */
function decimalsOf(value) {
  let decimals = 0;
  while (decimals < 6 && !agree(OPERATIONS.round(value, decimals), value)) decimals++;
  return decimals;
}

/**
 * @param {number} answer
 * @param {number} exact
 */
function isRoundingOf(answer, exact) {
  if (agree(answer, exact)) return true;
  if (answer === 0 && decimalsOf(exact) <= 2) return false;
  const decimals = Math.max(decimalsOf(answer), Math.abs(exact) >= 100 ? 0 : 1);
  return Math.abs(answer - exact) <= (decimals >= 2 ? 0.99 : 0.501) * 10 ** -decimals;
}

/**
 * @param {Cell} cell
 * @param {number} answer
 * @param {(index: number) => number} valueOf
 */
function fits(cell, answer, valueOf, formula = /** @type {Formula} */ (cell.formula)) {
  if (agree(answer, evaluate(formula, valueOf))) return true;
  if (cell.choices) return false;
  while (Array.isArray(formula) && (formula[0] === "round" || isBranch(formula))) {
    formula = formula[0] === "round" ? formula[1] : chooseBranch(formula, valueOf).taken;
  }
  const exact = evaluate(formula, valueOf);
  const old = Array.isArray(formula) && formula.length === 3 && ["add", "subtract"].includes(formula[0]) ? formula[1] : 0;
  const skipsChange = typeof old === "object" && "cell" in old && answer === valueOf(old.cell) && !agree(answer, exact);
  return !skipsChange && isRoundingOf(answer, exact);
}

/**
 * A number or a fraction. NaN for anything else.
 * @param {string} typed
 */
function parseAnswer(typed) {
  const [top, bottom = 1, ...more] = typed.normalize("NFKC").split("/").map((part) => {
    const value = parseTyped(part.replace(",", "."));
    return value === undefined ? NaN : value;
  });
  return more.length === 0 && Number.isFinite(top / bottom) ? top / bottom : NaN;
}

/** @param {Cell} cell */
function isQuestion(cell) {
  return isComputed(cell) && (typeof cell.formula === "number" || Array.isArray(cell.formula));
}

/**
 * Gives each answer its verdict, and each cell the value that the student carries forward.
 * @param {Sheet} sheet
 * @param {Map<Cell, number>} answers
 */
function markAnswers(sheet, answers) {
  const { cells } = sheet;
  /** @type {Map<Cell, Verdict>} */
  const verdicts = new Map();
  const afterMistake = new Set();
  /** @type {Map<Cell, number>} the student's values as a calculator would keep them */
  const unrounded = new Map(cells.map((cell) => [cell, cell.value]));
  const unroundedOf = (/** @type {number} */ index) => Number(unrounded.get(cells[index]));
  for (const cell of cells) {
    if (cell.formula === undefined) continue;
    unrounded.set(cell, evaluate(cell.formula, unroundedOf));
    if (sheet.operands(cell.formula).some((operand) => afterMistake.has(operand))) afterMistake.add(cell);
    cell.value = sheet.evaluate(cell.formula);
    const answer = answers.get(cell);
    if (answer === undefined) continue;
    const asKey = fits(cell, answer, (index) => cells[index].original);
    const isKeptUnrounded = fits(cell, answer, unroundedOf);
    const asOwn = isKeptUnrounded || fits(cell, answer, (index) => cells[index].value);
    const verdict = asKey || (asOwn && !afterMistake.has(cell)) ? "right" : asOwn ? "follows" : "wrong";
    verdicts.set(cell, verdict);
    if (verdict === "wrong") afterMistake.add(cell);
    if (Number.isNaN(answer)) continue;
    cell.value = answer;
    if (!isKeptUnrounded) unrounded.set(cell, answer);
  }
  const mistakes = [...answers].filter(([cell]) => verdicts.get(cell) === "wrong" && !cell.choices);
  for (const [cell, answer] of answers) {
    const isGuess = mistakes.filter(([, mistake]) => mistake === answer).length >= REPEATS_OF_A_GUESS;
    if (isGuess && verdicts.get(cell) === "follows") verdicts.set(cell, "wrong");
  }
  return verdicts;
}

/**
 * The cells that reveal a misconception, or none if the student does not hold it.
 * @param {Sheet} sheet with the student's own values
 * @param {[number, Formula][]} formulas
 * @param {Map<Cell, number>} answers
 * @param {Map<Cell, Verdict>} verdicts
 */
function cellsThatFollow(sheet, formulas, answers, verdicts) {
  const own = (/** @type {number} */ index) => sheet.cells[index].value;
  const telling = formulas
    .map(([index, wrong]) => ({ cell: sheet.cells[index], wrong, answer: Number(answers.get(sheet.cells[index])) }))
    .filter(({ cell, wrong }) => answers.has(cell) && !fits(cell, evaluate(wrong, own), own));
  if (telling.some(({ cell, answer }) => fits(cell, answer, own))) return [];
  if (telling.every(({ cell }) => verdicts.get(cell) !== "wrong")) return [];
  const following = telling.filter(({ cell, wrong, answer }) => fits(cell, answer, own, wrong));
  return 2 * following.length > telling.length ? following.map(({ cell }) => cell) : [];
}

/**
 * A step's marks are shared equally by its questions, and a misconception costs them all.
 * @param {Sheet} sheet
 * @param {Map<Cell, number>} answers
 * @param {Map<Cell, Verdict>} verdicts
 */
function weighSteps(sheet, answers, verdicts) {
  /** @type {Map<Cell, Words>} */
  const feedback = new Map();
  for (const misconception of sheet.data.misconceptions || []) {
    const cells = cellsThatFollow(sheet, misconception.formulas, answers, verdicts);
    for (const cell of cells) feedback.set(cell, misconception.feedback);
  }
  let [earned, outOf] = [0, 0];
  for (const step of sheet.steps) {
    const questions = [...step.cells].filter(isQuestion);
    if (questions.length === 0) continue;
    const worth = step.marks || questions.length;
    const right = questions.filter((cell) => verdicts.has(cell) && verdicts.get(cell) !== "wrong");
    outOf += worth;
    if (!questions.some((cell) => feedback.has(cell))) earned += (worth * right.length) / questions.length;
  }
  return { earned: OPERATIONS.round(earned, 2), outOf: OPERATIONS.round(outOf, 2), feedback };
}
