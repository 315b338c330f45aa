// A place to drop a file, and the options with which to read it.

// Reading and comparing take about ten times a file's size, and a browser gives the engine 2 GB.
const MAX_FILE_MB = 100;
const ENCODINGS = ["UTF-8", "GBK", "Big5", "Shift_JIS", "EUC-KR", "windows-1252", "windows-1251", "UTF-16"];

class FileForm {
  /**
   * @param {HTMLElement} zone a label with a file input; the options go at the end of its parent
   * @param {(isNew: boolean) => void} take is called for a new file, and for the same one with other options
   */
  constructor(zone, take) {
    this.take = take;
    this.file = new File([], "");
    const input = /** @type {HTMLInputElement} */ (zone.querySelector("input"));
    input.onchange = () => {
      if (input.files && input.files[0]) this.open(input.files[0]);
      input.value = "";
    };
    zone.ondragover = zone.ondragleave = ({ type }) => zone.classList.toggle("over", type === "dragover");
    zone.ondrop = ({ dataTransfer }) => {
      zone.classList.remove("over");
      if (dataTransfer && dataTransfer.files[0] && !input.matches(":disabled")) this.open(dataTransfer.files[0]);
    };
    this.details = addElement(/** @type {Element} */ (zone.parentElement), "details");
    say(addElement(this.details, "summary"), word("howToRead"));
    const row = addElement(this.details, "div", "row");
    const changed = () => this.file.name && take(false);
    this.encoding = addSelect(row, word("encoding"), ENCODINGS.map((name) => [name, name]), "UTF-8", changed);
    const addInput = (/** @type {string} */ name) => {
      const field = addElement(row, "label", `field ${name}`);
      say(addElement(field, "span"), word(name));
      return Object.assign(addElement(field, "input"), { spellcheck: false, onchange: changed });
    };
    this.sheet = addInput("sheet");
    this.typed = addInput("typed");
    this.typed.placeholder = "--skip 2 --decimal comma";
  }

  /**
   * One file's options must not carry over to the next, where they could skip rows unseen.
   * @param {File} file
   */
  open(file) {
    this.file = file;
    this.sheet.value = this.typed.value = "";
    this.encoding.value = "UTF-8";
    this.take(true);
  }

  stem() {
    return this.file.name.replace(/(\.[^.]+)?(\.gz)?$/, "");
  }

  /** @param {Options} more */
  options(more = {}) {
    const sheet = this.sheet.value.trim();
    return { options: { encoding: this.encoding.value, ...(sheet ? { sheet } : {}), ...more }, typed: this.typed.value };
  }

  /**
   * Sends the file with a request. If that fails, the options are shown, since they may be the remedy.
   * @param {Engine} engine
   * @param {string} action
   */
  async send(engine, action) {
    const { file } = this;
    const megabytes = Math.ceil(file.size / 1e6);
    if (megabytes > MAX_FILE_MB) throw new Refusal(word("tooLarge", file.name, megabytes, MAX_FILE_MB));
    try {
      return await engine.ask({ action, path: file.name, ...this.options() }, { file });
    } catch (error) {
      this.details.open = true;
      throw error;
    }
  }
}
