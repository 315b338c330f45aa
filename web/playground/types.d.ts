// What src/playground writes into the page, and what it replies to the page's requests.

interface Setting {
  option: string;
  label: Words;
  choices: [value: string, name: Words][]; // none for a list of layers
  initial: string;
  isAdvanced: boolean;
  needs: [option: string, values: string[]];
}

interface ToyModel {
  name: string;
  title: Words;
  whatToWatch: Words;
  count: Words; // with {0} for the length of the training
  pace: number;
  doesRegression: boolean;
  settings: Setting[];
}

interface PlaygroundData {
  language: Language;
  index: string;
  extent: number;
  worker: string;
  module: string; // deflated, in base 64
  example: string;
  words: Record<string, Words>;
  models: ToyModel[];
}

type Point = [x: number, y: number, label: number];
type Options = Record<string, string>;
type Span = [start: number, end: number]; // of a reply's bytes

interface ModelChoice {
  model: ToyModel;
  options: Options;
}

interface Scene {
  recipe: Options; // a value for each of DATA_SETTINGS
  drawn?: Point[]; // in place of the recipe's points
  choices: ModelChoice[];
}

interface Reply {
  notes: Words[];
  bytes: Uint8Array;
}

interface NeuronColumn {
  role: "inputs" | "hidden" | "gate" | "classes" | "output";
  neurons: number;
  pictures: Span; // signed bytes, neuron by neuron
  weights?: number[]; // of the edges into it, input by input
  curves?: Span; // of a KAN's edges, likewise
}

interface Frame extends Reply {
  length: number;
  epoch?: number;
  isFinished: boolean;
  description: Words;
  lossName: Words;
  losses: number[]; // these two are of the training points, and then of any test points
  accuracies?: number[];
  testRows: number[];
  support: number[];
  colours: number[]; // of the model's classes
  boundary: { curve: number[] } | { side: number; pixels: Span };
  network?: { side: number; columns: NeuronColumn[] };
  tree?: Plot;
  centroids?: [number, number][];
  clusters?: number[];
}

interface TableReply extends Reply {
  description: Words;
  rows: number;
  names: string[];
  leftOut: boolean[];
  columns: Words[][];
  firstRows: Words[][];
}

interface ComparisonReply extends Reply {
  wasStopped: boolean; // it then has none of the optional parts
  ranking: Words[][];
  winner?: Words[][];
  facts?: Words[][];
  verdict?: Words;
}

interface EngineModule {
  stringToNewUTF8(text: string): number;
  UTF8ToString(address: number): string;
  _free(address: number): void;
  _reply_bytes(): number;
  _reply_size(): number;
  HEAPU8: Uint8Array;
  FS: { writeFile(path: string, bytes: Uint8Array): void; unlink(path: string): void };
}

// These are in a worker's scope, or are newer than TypeScript's own declarations.
declare function createEngine(options: object): Promise<EngineModule>;
declare class DecompressionStream extends TransformStream {
  constructor(format: string);
}

// plot.js needs this of the player only for plots with axes, which the playground does not draw.
declare function shortNumber(value: number): string;
