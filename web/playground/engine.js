// The page's side of a worker that runs the engine.

/** An error whose message is for the user. */
class Refusal extends Error {
  /** @param {Words} words */
  constructor(words) {
    super(localized(words));
    this.words = words;
  }
}

/** @param {unknown} error */
function wordsOfError(error) {
  return error instanceof Refusal ? error.words : String(error);
}

/** @type {Promise<ArrayBuffer> | undefined} */
let unpackedModule;

function moduleBinary() {
  if (!unpackedModule) {
    const text = atob(playgroundData().module);
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    const stream = /** @type {ReadableStream} */ (new Response(packed).body);
    unpackedModule = new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
  }
  return unpackedModule;
}

class Engine {
  constructor() {
    this.worker = new Worker(URL.createObjectURL(new Blob([playgroundData().worker], { type: "text/javascript" })));
    /** @type {Promise<unknown>} */
    this.queue = moduleBinary().then((binary) => this.worker.postMessage(binary));
    /** @type {(refusal: Refusal) => void} */
    this.abandon = () => {};
    /** @type {Refusal | undefined} */
    this.endedBy = undefined;
  }

  /**
   * Requests are answered in turn. It throws a Refusal if the engine reports an error.
   * @param {object} request
   * @param {{ file?: File, onProgress?: (fraction: number) => void }} extras
   * @returns {Promise<any>}
   */
  ask(request, { file, onProgress = () => {} } = {}) {
    const reply = this.queue.then(() => new Promise((resolve, reject) => {
      if (this.endedBy) throw this.endedBy;
      this.abandon = reject;
      this.worker.onmessage = ({ data }) => {
        if ("fraction" in data) onProgress(data.fraction);
        else if ("failure" in data) this.close(word("crashed", data.failure));
        else if ("error" in data) reject(new Refusal(data.error));
        else resolve(data);
      };
      this.worker.postMessage({ request: { ...request, language: pageLanguage() }, file });
    }));
    this.queue = reply.catch(() => {});
    return reply;
  }

  /** Asks a comparison to keep the best model so far, and returns whether this browser lets it hear that. */
  stop() {
    this.worker.postMessage("stop");
    return "Suspending" in WebAssembly;
  }

  /** Ends the worker at once, with all that it holds. */
  close(reason = word("abandoned")) {
    this.worker.terminate();
    this.abandon((this.endedBy = new Refusal(reason)));
  }
}
