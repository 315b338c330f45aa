// The first page of a site: its language, which its links pass on.

/** @param {Language} language */
function showIndexIn(language) {
  document.documentElement.lang = language;
  document.title = byId("title").innerText;
  for (const link of document.querySelectorAll("a")) {
    if (link.pathname.endsWith(".html")) link.search = `?lang=${language}`;
  }
  byId("language").onclick = () => showIndexIn(language === "en" ? "zh" : "en");
}

document.addEventListener("DOMContentLoaded", () => showIndexIn(linkedLanguage() || pageData().language));
