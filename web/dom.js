// Users' text only ever reaches the page as a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Element} parent
 */
function addElement(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function addShape(parent, tag, attributes) {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  return shape;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** What src/render wrote into the page. */
function pageData() {
  return JSON.parse(byId("data").textContent || "");
}

/**
 * @template {HTMLElement | SVGElement} Placed
 * @param {Placed} element
 * @param {Box} box
 */
function place(element, [left, top, width, height]) {
  for (const [side, pixels] of Object.entries({ left, top, width, height })) {
    element.style.setProperty(side, `${pixels}px`);
  }
  return element;
}

/**
 * The language that a link to this page asks for.
 * @returns {Language | undefined}
 */
function linkedLanguage() {
  const asked = new URLSearchParams(location.search).get("lang");
  return asked === "en" || asked === "zh" ? asked : undefined;
}

/**
 * Keeps a line from breaking in the middle of "a(1 − a)" or "(1, 1, 3)".
 * @param {string} text
 */
function withUnbrokenMaths(text) {
  return text.replace(/ [=+−×/<>≤≥] |\([−\d., ]+\)/g, (part) => part.replace(/ /g, "\u00a0"));
}

const MEASURING_CONTEXT = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * The font size, at most `most`, at which every line of a text fits. The layout can only
 * estimate widths: fonts differ between machines, and edits change the numbers.
 * @param {string} text
 * @param {number} width
 * @param {number} most
 * @param {string} family
 */
function sizeToFit(text, width, most, family, weight = "normal") {
  MEASURING_CONTEXT.font = `${weight} ${most}px ${family}`;
  const widest = Math.max(...text.split("\n").map((line) => MEASURING_CONTEXT.measureText(line).width));
  return most * Math.min(1, width / widest);
}
