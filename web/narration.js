// A step's caption with its terms, and its general formulas.

/**
 * Writes a caption, in which each of the sheet's terms opens its definition.
 * @param {Sheet} sheet
 * @param {string} text
 */
function showCaption(sheet, text) {
  const holder = byId("caption");
  const caption = withUnbrokenMaths(text);
  if (holder.textContent === caption) return;
  holder.replaceChildren();
  byId("definition").hidden = true;
  const found = (sheet.data.terms || []).flatMap(([name, definition]) => {
    const words = sheet.localize(name).replace(/[^\p{L}\d ]/gu, ".");
    return [...caption.matchAll(new RegExp(`(^|[^a-z])(${words}s?)(?![a-z])`, "giu"))]
      .map((match) => ({ start: Number(match.index) + match[1].length, word: match[2], name, definition }));
  });
  // A term is linked once, and never as part of a longer one.
  const linked = new Set();
  let done = 0;
  found.sort((a, b) => a.start - b.start || b.word.length - a.word.length);
  for (const { start, word, name, definition } of found) {
    if (start < done) continue;
    holder.append(caption.slice(done, start));
    done = start + word.length;
    if (linked.has(name)) {
      holder.append(word);
      continue;
    }
    linked.add(name);
    const term = Object.assign(addElement(holder, "dfn", "", word), { tabIndex: 0 });
    term.onpointerenter = term.onfocus = () => showDefinition(sheet.localize(name), sheet.localize(definition));
    term.onpointerleave = term.onblur = () => (byId("definition").hidden = true);
  }
  holder.append(caption.slice(done));
}

/**
 * @param {string} name
 * @param {string} definition
 */
function showDefinition(name, definition) {
  const bubble = Object.assign(byId("definition"), { hidden: false, textContent: "" });
  addElement(bubble, "strong", "", name);
  bubble.append(" ", definition);
}

/** @param {Sheet} sheet */
function listTerms(sheet) {
  const list = byId("terms");
  list.replaceChildren();
  byId("glossary").hidden = !sheet.data.terms;
  for (const [name, definition] of sheet.data.terms || []) {
    addElement(list, "dt", "", sheet.localize(name));
    addElement(list, "dd", "", sheet.localize(definition));
  }
}

/** @param {StepData["formulas"]} formulas */
function showFormulas(formulas) {
  const holder = byId("formulas");
  const key = formulas.map(({ line }) => line).join();
  if (holder.dataset.shown === key) return;
  holder.dataset.shown = key;
  holder.replaceChildren();
  for (const { line, mathml } of formulas) {
    const element = addElement(holder, "span", "", line);
    // The MathML was made when Workings was built, and holds nothing that a user wrote.
    if (mathml) element.innerHTML = mathml;
  }
}

/** Shrinks the footer's words, rather than let the end of a line run out of sight. */
function fitFooter() {
  const holders = [...document.querySelectorAll("footer, footer > *, #formulas")];
  // A fraction's ink stands a little outside its line, which is no overflow.
  const overflows = (/** @type {Element} */ own) =>
    (own.id !== "formulas" && own.scrollHeight > own.clientHeight + 1) ||
    own.scrollWidth > own.clientWidth + 1;
  const parts = [byId("narration"), byId("working")];
  for (const part of parts) part.style.fontSize = "";
  for (const size of [1, 0.93, 0.86, 0.8, 0.74, 0.68]) {
    const full = holders.filter(overflows);
    for (const part of parts.filter((own) => full.some((holder) => holder.contains(own) || own.contains(holder)))) {
      part.style.fontSize = `${size}rem`;
    }
  }
}
