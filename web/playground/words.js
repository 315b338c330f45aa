// The page's words. An element remembers its own in every language, so that the language can change.

/** @type {PlaygroundData | undefined} */
let parsedData;

function playgroundData() {
  return /** @type {PlaygroundData} */ (parsedData || (parsedData = pageData()));
}

function pageLanguage() {
  return /** @type {Language} */ (document.documentElement.lang);
}

/** @param {Words} words */
function localized(words, language = pageLanguage()) {
  return typeof words === "string" ? words : words[language];
}

/**
 * @param {(language: Language) => string} compose
 * @returns {Words}
 */
function inEachLanguage(compose) {
  return { en: compose("en"), zh: compose("zh") };
}

/**
 * @param {Words} pattern
 * @param {(Words | number)[]} values for its {0}, {1} and so on
 */
function filledIn(pattern, ...values) {
  return inEachLanguage((language) => localized(pattern, language).replace(/\{(\d)\}/g, (_, index) => {
    const value = values[index];
    return typeof value === "number" ? value.toLocaleString("en") : localized(value, language);
  }));
}

/**
 * @param {string} key
 * @param {(Words | number)[]} values
 */
function word(key, ...values) {
  return filledIn(playgroundData().words[key], ...values);
}

/** @type {WeakMap<Element, Record<string, Words>>} */
const ELEMENT_WORDS = new WeakMap();

/**
 * @template {Element} Shown
 * @param {Shown} element
 * @param {Words} words
 * @param {string} attribute if empty, the words are the element's text
 */
function say(element, words, attribute = "") {
  ELEMENT_WORDS.set(element, { ...ELEMENT_WORDS.get(element), [attribute]: words });
  if (attribute) element.setAttribute(attribute, localized(words));
  else element.textContent = localized(words);
  return element;
}

/**
 * Names a control that shows only a symbol.
 * @template {Element} Shown
 * @param {Shown} element
 * @param {Words} words
 */
function nameControl(element, words) {
  return say(say(element, words, "title"), words, "aria-label");
}

/**
 * Fills in the elements of the page's own markup.
 * @param {ParentNode} root
 */
function sayAll(root) {
  for (const element of root.querySelectorAll("[data-word]")) say(element, word(element.getAttribute("data-word") || ""));
  for (const element of root.querySelectorAll("[data-label]")) {
    nameControl(element, word(element.getAttribute("data-label") || ""));
  }
}

/** @param {Language} language */
function setLanguage(language) {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("*")) {
    for (const [attribute, words] of Object.entries(ELEMENT_WORDS.get(element) || {})) say(element, words, attribute);
  }
}
