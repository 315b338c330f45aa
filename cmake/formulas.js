// node formulas.js KATEX FORMULAS.json OUTPUT.cpp
// Typesets each formula with KaTeX, and writes the table that src/sheet/equation.h declares: MathML
// for pages, a tree for Cairo, and a line of Unicode for terminals and workbooks.
const fs = require("fs");
const [katexFolder, input, output] = process.argv.slice(2);
const katex = require(katexFolder);

const ACCENTS = { "^": "\u0302", "ˉ": "\u0304", "~": "\u0303" };
const SMALL_ACCENTS = { "^": "ˆ", "ˉ": "ˉ", "~": "˜" };
// Signs that few fonts have.
const PRINTED = { "\u2061": "\u2009", "∣": "|", "∥": "‖", "\u00a0": " " };
const RELATIONS = "=←≤≥<>∈⇒≈∼≠";
const BINARY = "+−×⊙⋅∖∪";
const scriptsOf = (plain, small) => new Map([...plain].map((letter, i) => [letter, [...small][i]]));
const SUBSCRIPTS = scriptsOf("0123456789+−=aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,");
const SUPERSCRIPTS = scriptsOf("0123456789+−iklmntz⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱᵏˡᵐⁿᵗᶻᵀ");

const node = (kind, text, parts = []) => ({ kind, text, parts });
const row = (parts) => node("row", "", parts);

// A prime is already small and raised, so as a superscript it would float away from its letter.
function withPlainPrimes(element) {
  if (!element.type || !element.children) return element;
  const make = (type, children) => new element.constructor(type, children);
  const children = (element.children = element.children.map(withPlainPrimes));
  const [base, below] = children;
  const last = children[children.length - 1];
  if (!["msup", "msubsup"].includes(element.type) || last.toText() !== "′") return element;
  const primed = make("mrow", [base, make("mi", last.children)]);
  return element.type === "msup" ? primed : make("msub", [primed, below]);
}

// MathML leaves the space around an operator to the browser, so the tree must add it.
function spaced(children, isScript) {
  return children.map((child, i) => {
    const tree = treeOf(child, isScript);
    if (child.type !== "mo" || isScript) return tree;
    const before = children[i - 1];
    const isSign = !before || (before.type === "mo" && !")]}∣⌋".includes(before.toText()));
    if (isSign && tree.text === "−") child.setAttribute("form", "prefix");
    if (RELATIONS.includes(tree.text) || (BINARY.includes(tree.text) && !isSign)) return node("upright", ` ${tree.text} `);
    return tree.text === "," ? node("upright", ", ") : tree;
  });
}

function treeOf(element, isScript = false) {
  const { type, children = [] } = element;
  const part = (i, small = isScript) => (i === undefined ? row([]) : treeOf(children[i], small));
  const scripts = (below, above) => node("scripts", "", [part(0), part(below, true), part(above, true)]);
  if (type === undefined && children.length === 0) return node("upright", " ");
  if (["mi", "mn", "mo", "mtext"].includes(type) && children.every((child) => child.children === undefined)) {
    const text = [...element.toText()].map((letter) => PRINTED[letter] || letter).join("");
    const isItalic = type === "mi" && /^\p{L}$/u.test(text) && element.getAttribute("mathvariant") !== "normal";
    return node(isItalic ? "italic" : "upright", text || "\u2009");
  }
  if (type === "mover" && element.getAttribute("accent")) {
    const base = part(0);
    return node(base.kind, (base.text + ACCENTS[children[1].toText()]).normalize());
  }
  if (type === "mfrac") return node("fraction", "", [part(0), part(1)]);
  if (type === "msqrt") return node("root", "", [part(0)]);
  if (type === "msub") return scripts(1, undefined);
  if (type === "msup") return scripts(undefined, 1);
  if (type === "msubsup") return scripts(1, 2);
  if (![undefined, "mrow", "mstyle", "mi", "mo", "mtext"].includes(type)) throw new Error(`<${type}> cannot be drawn`);
  return children.length === 1 ? part(0) : row(spaced(children, isScript));
}

function lineOf({ kind, text, parts }) {
  const lines = parts.map(lineOf);
  const isSum = (line) => / [+−] /.test(line.replace(/\([^()]*\)/g, ""));
  const bracketed = (line, needs) => (needs ? `(${line})` : line);
  const script = (line, small, sign) => {
    const letters = [...line.replace(/\s/g, "")];
    if (letters.every((letter) => small.has(letter))) return letters.map((letter) => small.get(letter)).join("");
    return `${sign}${bracketed(letters.join(""), letters.length > 1)} `;
  };
  if (kind === "fraction") {
    const isProduct = parts[1].kind === "row" && !/^(∂|\||‖)/.test(lines[1]) && !/^[A-Z]+$/.test(lines[1]);
    const quotient = `${bracketed(lines[0], isSum(lines[0]))}/${bracketed(lines[1], isSum(lines[1]) || isProduct)}`;
    return `${quotient === "1/2" ? "½" : quotient} `;
  }
  if (kind === "root") return `√${bracketed(lines[0].trim(), parts[0].kind === "row" || parts[0].kind === "fraction")}`;
  if (kind !== "scripts") return text + lines.join("");
  const after = /^(∑|min|max|arg)/.test(lines[0]) ? " " : "";
  return lines[0].trim() + script(lines[1], SUBSCRIPTS, "_").replace(/ $/, lines[2] ? "" : " ") +
    script(lines[2], SUPERSCRIPTS, "^") + after;
}

// Browsers space bars as relations, and let a full-sized accent touch its letter.
const tidied = (markup) => markup
  .replace(/<mo>([\^ˉ~])<\/mo><\/mover>/g, (_, accent) =>
    `<mo stretchy="false" style="padding: 0 0 0.1em 0.15em">${SMALL_ACCENTS[accent]}</mo></mover>`)
  .replace(/<m[io][^>]*>([∥∣])<\/m[io]>/g, '<mo lspace="0" rspace="0" stretchy="false">$1</mo>')
  .replace(/<mi>(ln|tanh|max|min)<\/mi><mo>\u2061<\/mo>/g, '<mo lspace="0.15em" rspace="0.15em">$1</mo>');

const literal = (text) => `R"~(${text})~"`;
const tokensOf = ({ kind, text, parts }) => [`{${kind}, ${literal(text)}, ${parts.length}}`, ...parts.flatMap(tokensOf)];

const arrays = [];
const entries = Object.entries(JSON.parse(fs.readFileSync(input, "utf8"))).map(([name, tex]) => {
  const math = katex.__renderToDomTree(tex, { output: "mathml", strict: true }).children[0];
  const body = withPlainPrimes(math.children[0].children[0]);
  const tree = treeOf(body);
  const line = lineOf(tree).replace(/\s+/g, " ")
    .replace(/ ([),\]⌋])/g, "$1").replace(/([a-z]{2}) \(/g, "$1(");
  arrays.push(`constexpr MathToken tokens_${name}[] = {${tokensOf(tree).join(", ")}};`);
  const mathml = `<math displaystyle="true">${tidied(body.toMarkup())}</math>`;
  return `{${[name, tex, mathml, line.trim()].map(literal).join(", ")}, tokens_${name}}`;
});
fs.writeFileSync(output, `#include "sheet/equation.h"
namespace workings {
namespace {
using enum MathToken::Kind;
${arrays.join("\n")}
constexpr TypesetEquation equations[] = {\n${entries.join(",\n")}};
}
std::span<const TypesetEquation> typeset_equations() { return equations; }
}
`);
