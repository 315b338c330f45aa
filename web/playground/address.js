// The Learn tab's settings, as they stand after the # of the page's address.

/**
 * The first value of each is its default.
 * @type {Record<string, string[]>}
 */
const DATA_SETTINGS = {
  data: ["circles", "xor", "spirals", "moons", "blobs", "curve"],
  points: ["300", "20", "40", "100", "1000"],
  noise: ["0.1", "0", "0.2", "0.4", "0.7"],
  classes: ["2", "3", "4"],
};
const MAX_POINTS = 2000;
const MAX_LAYERS = 8;
const MAX_NEURONS = 16;

/**
 * @param {Setting} setting
 * @param {string} value
 */
function isAllowed({ choices }, value) {
  if (choices.length > 0) return choices.some(([own]) => own === value);
  const widths = value.split(",");
  return widths.length <= MAX_LAYERS && widths.every((width) => /^[1-9]\d?$/.test(width) && Number(width) <= MAX_NEURONS);
}

/**
 * Whatever is missing, or is not on offer, gets its default.
 * @param {string | null} name
 * @param {(option: string) => string | null} valueOf
 * @returns {ModelChoice}
 */
function chooseModel(name, valueOf = () => null) {
  const { models } = playgroundData();
  const [model] = [name, "mlp"].flatMap((wanted) => models.filter((own) => own.name === wanted));
  const options = model.settings.map((setting) => {
    const value = valueOf(setting.option);
    return [setting.option, value !== null && isAllowed(setting, value) ? value : setting.initial];
  });
  return { model, options: Object.fromEntries(options) };
}

// A point takes five digits in base 36: two for each coordinate, in hundredths, and one for its class.

/** @param {Point[]} points */
function packPoints(points) {
  const { extent } = playgroundData();
  const digits = (/** @type {number} */ at) => Math.round(100 * (at + extent)).toString(36).padStart(2, "0");
  return points.map(([x, y, label]) => digits(x) + digits(y) + label).join("");
}

/**
 * @param {string} text
 * @returns {Point[]}
 */
function unpackPoints(text) {
  const { extent } = playgroundData();
  const at = (/** @type {string} */ digits) => Math.min(extent, (parseInt(digits, 36) - 100 * extent) / 100);
  return [...text.matchAll(/([0-9a-z]{2})([0-9a-z]{2})([0-3])/g)].slice(0, MAX_POINTS)
    .map(([, x, y, label]) => [at(x), at(y), Number(label)]);
}

function addressValues() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @returns {Scene} */
function sceneInAddress() {
  const values = addressValues();
  const recipe = Object.fromEntries(Object.entries(DATA_SETTINGS).map(([name, allowed]) =>
    [name, allowed.find((own) => own === values.get(name)) || allowed[0]]));
  recipe.seed = (/^\d{1,9}$/.exec(values.get("seed") || "") || ["0"])[0];
  const drawn = values.get("drawn");
  const choices = (values.has("model2") ? ["", "2"] : [""]).map((suffix) =>
    chooseModel(values.get(`model${suffix}`), (option) => values.get(keyOf(option, suffix))));
  return { recipe, drawn: drawn === null ? undefined : unpackPoints(drawn), choices };
}

/**
 * The second model's options start with its key, since "l1" and "l2" already end in a digit.
 * @param {string} option
 * @param {string} suffix
 */
function keyOf(option, suffix) {
  return suffix ? `model${suffix}.${option}` : option;
}

/** @param {Scene} scene */
function writeAddress({ recipe, drawn, choices }) {
  const pairs = Object.entries(recipe).filter(([name, value]) =>
    name === "data" || value !== (name === "seed" ? "0" : DATA_SETTINGS[name][0]));
  choices.forEach(({ model, options }, index) => {
    const suffix = index === 0 ? "" : "2";
    pairs.push([`model${suffix}`, model.name]);
    for (const { option, initial } of model.settings) {
      if (options[option] !== initial) pairs.push([keyOf(option, suffix), options[option]]);
    }
  });
  if (drawn) pairs.push(["drawn", packPoints(drawn)]);
  history.replaceState(null, "", `#${pairs.map((pair) => pair.join("=")).join("&")}`);
}
