// The first page of a site: the lessons' pictures, and its language, which its links pass on.

/** @param {Language} language */
function drawCovers(language) {
  /** @type {(Plot | null)[]} */
  const covers = pageData().covers;
  /** @type {PlotSource} */
  const source = {
    localize: (words) => (typeof words === "string" ? words : words[language]),
    evaluate: Number,
    operands: () => [],
  };
  document.querySelectorAll(".cover").forEach((holder, index) => {
    const plot = covers[index];
    holder.replaceChildren();
    if (!plot) return;
    const canvas = place(addElement(holder, "div"), plot.box);
    canvas.style.setProperty("zoom", String(Math.min(holder.clientWidth / plot.box[2], holder.clientHeight / plot.box[3])));
    new PlotView(source, plot, canvas).update(() => true);
  });
}

/** @param {Language} language */
function showIndexIn(language) {
  document.documentElement.lang = language;
  document.title = byId("title").innerText;
  for (const link of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("li a, #playground"))) {
    if (link.pathname.endsWith(".html")) link.search = `?lang=${language}`;
  }
  byId("language").onclick = () => showIndexIn(language === "en" ? "zh" : "en");
  drawCovers(language);
}

document.addEventListener("DOMContentLoaded", () => showIndexIn(linkedLanguage() || pageData().language));
