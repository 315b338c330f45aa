// Starts the playground, and switches its tabs and its language.

document.addEventListener("DOMContentLoaded", async () => {
  const data = playgroundData();
  document.documentElement.lang = linkedLanguage() || data.language;
  sayAll(document);
  say(/** @type {Element} */ (document.querySelector("title")), word("title"));
  say(byId("language"), { en: "中文", zh: "English" });
  say(byId("lessons"), inEachLanguage((language) => `${data.index}?lang=${language}`), "href").hidden = !data.index;
  // A file that misses its target must not replace the page.
  for (const type of ["dragover", "drop"]) document.addEventListener(type, (event) => event.preventDefault());

  const viewer = new Viewer();
  const learn = new LearnTab(viewer);
  /** @type {UseTab | undefined} */
  let use;
  /** @param {boolean} isUse */
  const showTab = (isUse) => {
    for (const [id, isShown] of Object.entries({ learn: !isUse, use: isUse })) {
      byId(id).hidden = !isShown;
      byId(`${id}Tab`).setAttribute("aria-current", String(isShown));
    }
    learn.pause();
    if (isUse && !use) use = new UseTab(viewer);
  };
  byId("learnTab").onclick = () => {
    showTab(false);
    writeAddress(learn.scene);
  };
  byId("useTab").onclick = () => {
    showTab(true);
    history.replaceState(null, "", "#tab=use");
  };
  byId("language").onclick = () => {
    setLanguage(pageLanguage() === "en" ? "zh" : "en");
    history.replaceState(null, "", `?lang=${pageLanguage()}${location.hash}`);
    for (const card of learn.cards) card.draw();
  };
  const followAddress = () => {
    showTab(addressValues().get("tab") === "use");
    return learn.open();
  };
  addEventListener("hashchange", followAddress);
  try {
    await followAddress();
    await learn.panel.drawThumbnails();
    document.body.classList.add("ready");
    performance.mark("ready");
  } catch (error) {
    say(byId("status"), word("unsupported", wordsOfError(error))).className = "problem";
  }
});
