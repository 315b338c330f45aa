// Form controls and downloads.

/**
 * @param {Element} parent
 * @param {Words} label
 * @param {[value: string, name: Words][]} choices
 * @param {string} value
 * @param {(value: string) => void} change
 */
function addSelect(parent, label, choices, value, change) {
  const field = addElement(parent, "label", "field");
  say(addElement(field, "span"), label);
  const select = addElement(field, "select");
  for (const [own, name] of choices) say(addElement(select, "option"), name).value = own;
  select.value = value;
  select.onchange = () => change(select.value);
  return select;
}

/**
 * @param {Element} parent
 * @param {Words} words
 * @param {() => void} action
 */
function addButton(parent, words, action, className = "") {
  const button = say(addElement(parent, "button", className), words);
  button.onclick = action;
  return button;
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
