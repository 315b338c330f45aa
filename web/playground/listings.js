// The engine's tables, facts and notes, as elements.

/**
 * @param {HTMLElement} holder
 * @param {Words[]} notes
 */
function listNotes(holder, notes) {
  holder.replaceChildren();
  for (const note of notes) say(addElement(holder, "li"), note);
}

/**
 * @param {HTMLElement} holder
 * @param {Words[][]} facts
 */
function listFacts(holder, facts) {
  holder.replaceChildren();
  for (const [label, text] of facts) {
    say(addElement(holder, "dt"), label);
    say(addElement(holder, "dd"), text);
  }
}

/**
 * @param {HTMLElement} holder
 * @param {Words[][]} rows the first is the header
 * @param {(cell: HTMLElement, row: number) => void} [lead] fills a cell in front of each row, and of the header
 */
function listRows(holder, rows, lead) {
  holder.replaceChildren();
  const table = addElement(holder, "table");
  rows.forEach((cells, row) => {
    const line = addElement(table, "tr");
    const tag = row === 0 ? "th" : "td";
    if (lead) lead(addElement(line, tag), row);
    for (const cell of cells) say(addElement(line, tag), cell);
  });
}
