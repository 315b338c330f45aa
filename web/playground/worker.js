// Runs the engine, apart from the page. It follows the script that Emscripten wrote.

const PROGRESS_MS = 100;

// A busy worker hears no message. With JavaScript Promise Integration, the engine can wait at a report of
// its progress, and so hear of a stop. Without it, the page can only end the worker.
const { Suspending, promising } = /** @type {any} */ (WebAssembly);

let isStopped = false;
let nextReport = 0;

/**
 * @param {number} fraction
 * @returns {boolean | Promise<boolean>} whether to go on
 */
function reportProgress(fraction) {
  if (performance.now() < nextReport) return !isStopped;
  nextReport = performance.now() + PROGRESS_MS;
  postMessage({ fraction });
  return Suspending ? new Promise((resolve) => setTimeout(() => resolve(!isStopped))) : true;
}

/**
 * @param {ArrayBuffer} binary
 * @returns {Promise<[EngineModule, (request: number) => number | Promise<number>]>}
 */
function instantiateEngine(binary) {
  return new Promise((resolve, reject) => {
    /** @type {any} */
    let answer;
    const instantiateWasm = (/** @type {any} */ imports, /** @type {Function} */ receive) => {
      if (Suspending) imports.env.report_progress = new Suspending(imports.env.report_progress);
      WebAssembly.instantiate(binary, imports).then(({ instance }) => {
        answer = Suspending ? promising(instance.exports.answer) : instance.exports.answer;
        receive(instance);
      }, reject);
    };
    createEngine({ instantiateWasm, reportProgress }).then((engine) => resolve([engine, answer]), reject);
  });
}

/**
 * @param {Awaited<ReturnType<typeof instantiateEngine>>} instance
 * @param {{ request: object, file?: File }} message
 */
async function serve([engine, answer], { request, file }) {
  if (file) engine.FS.writeFile(file.name, new Uint8Array(await file.arrayBuffer()));
  const text = engine.stringToNewUTF8(JSON.stringify(request));
  const reply = JSON.parse(engine.UTF8ToString(await answer(text)));
  engine._free(text);
  if (file) engine.FS.unlink(file.name);
  const start = engine._reply_bytes();
  postMessage({ ...reply, bytes: engine.HEAPU8.slice(start, start + engine._reply_size()) });
}

// The first message is the module. The page sends a request only after it has had the last one's reply.
onmessage = ({ data: binary }) => {
  const ready = instantiateEngine(binary);
  onmessage = async ({ data }) => {
    isStopped = data === "stop";
    try {
      if (!isStopped) await serve(await ready, data);
    } catch (failure) {
      postMessage({ failure: String(failure) });
    }
  };
};
