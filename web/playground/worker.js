// Runs the engine, apart from the page. It follows the script that Emscripten wrote.

const PROGRESS_MS = 100;

/** @param {Uint8Array} binary */
function instantiateEngine(binary) {
  return new Promise((resolve, reject) => {
    const instantiateWasm = (/** @type {WebAssembly.Imports} */ imports, /** @type {Function} */ receive) => {
      WebAssembly.instantiate(binary, imports).then(({ instance }) => receive(instance), reject);
    };
    createEngine({ instantiateWasm }).then(resolve, reject);
  });
}

/**
 * A busy worker hears no message, and a page from a file cannot share memory with it. So the page
 * asks for a stop by revoking the address of an empty script.
 * @param {string} url
 */
function isRevoked(url) {
  try {
    importScripts(url);
    return false;
  } catch (_) {
    return true;
  }
}

/**
 * @param {EngineModule} engine
 * @param {{ request: object, file?: File, stopUrl?: string }} message
 */
async function serve(engine, { request, file, stopUrl }) {
  const canStop = stopUrl !== undefined && !isRevoked(stopUrl);
  let goesOn = true;
  let due = 0;
  engine.onProgress = (fraction) => {
    if (performance.now() < due) return goesOn;
    due = performance.now() + PROGRESS_MS;
    postMessage({ fraction });
    return (goesOn = !(canStop && isRevoked(stopUrl)));
  };
  if (file) engine.FS.writeFile(file.name, new Uint8Array(await file.arrayBuffer()));
  const reply = JSON.parse(engine.ccall("answer", "string", ["string"], [JSON.stringify(request)]));
  if (file) engine.FS.unlink(file.name);
  const start = engine._reply_bytes();
  postMessage({ ...reply, bytes: engine.HEAPU8.slice(start, start + engine._reply_size()) });
}

// The first message is the module. The page sends the next only after it has had a reply.
onmessage = ({ data: binary }) => {
  const ready = instantiateEngine(binary);
  onmessage = async ({ data }) => {
    try {
      await serve(await ready, data);
    } catch (failure) {
      postMessage({ failure: String(failure) });
    }
  };
};
