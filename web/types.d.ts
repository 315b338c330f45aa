// The data that src/render writes into the pages.

type Language = "en" | "zh";
type Words = string | Record<Language, string>;
/** x, y, width, height */
type Box = [number, number, number, number];

/** Cells are numbered through all the grids, and a formula uses only earlier ones. */
type Formula = number | { cell: number } | Operation;
type Operation = [string, ...Formula[]];

interface CellData {
  origin: "absent" | "given" | "constant" | "recorded" | "derived" | "outside" | "blank";
  value: number | null;
  formula?: Formula;
  choices?: number;
  isWrong?: boolean;
}

interface Axis {
  shown: number[];
  total: number;
  names: Words[];
}

interface Grid {
  id: string;
  symbol: Words;
  note: Words;
  rows: Axis;
  cols: Axis;
  tint: string;
  outlined: boolean;
  expiresOnEdit?: boolean;
  isPicture?: boolean;
  cells: CellData[];
}

interface PlotAxis {
  name: Words;
  ticks: [number, Words][];
}

interface Series {
  mark: string;
  points: [Formula, Formula][];
  colour: number;
  name: Words;
  value?: Formula;
  links?: Formula[];
  pointsPerFrame?: number;
}

interface PlotFrame {
  title: Words;
  series: Series[];
  picture: number[][];
  colours: number[][];
}

interface Plot extends PlotFrame {
  box: Box;
  /** Within the box. */
  area: Box;
  xAxis: PlotAxis;
  yAxis: PlotAxis;
  x: [number, number];
  y: [number, number];
  axes: boolean;
  followsRows: boolean;
  frames?: PlotFrame[];
  /** Each is centred on its point, or starts there. */
  annotations: [number, number, Words, boolean][];
}

interface Section {
  title: Words;
  width: number;
  height: number;
  divider?: number;
  grids: { grid: number; box: Box }[];
  texts: { text: Words; box: Box; look: string }[];
  plots: Plot[];
  slider?: { stops: Words[]; firstShown: number };
  table?: Words[][];
}

interface StepData {
  title: Words;
  caption: Words;
  grids: number[];
  section: number;
  /** A teacher's own formula has no MathML. */
  formulas: { line: string; mathml: string }[];
  example?: number;
  /** Each is a cell and its new value. */
  edits?: [number, number][];
  /** The grid to keep in view, in a step that fills in none. */
  focus?: number;
  marks?: number;
}

interface SheetData {
  language: Language;
  words: Record<string, Words>;
  title: Words;
  summary: Words;
  complete: boolean;
  /** It holds no computed value, and is only a quiz. */
  handout: boolean;
  /** The sheets that open from this one, such as an ensemble's members. */
  parts?: SheetData[];
  links?: { index: string; next: string; playground: string };
  choices: Words[][];
  grids: Grid[];
  sections: Section[];
  steps: StepData[];
  /** Each is a name and its definition. */
  terms?: [Words, Words][];
  misconceptions?: { feedback: Words; formulas: [number, Formula][] }[];
  /** If it is set for marks, the JSON that `workings mark` needs besides the answers. */
  assignment?: string;
}

interface Listing {
  rows: Words[][];
  wordColumns: number;
  endsInWords: boolean;
  shades: number[][];
  sheets: SheetData[];
}

interface Animation {
  frames: Plot[];
  firstShown: number;
}

interface ReportData {
  language: Language;
  words: Record<string, Words>;
  title: Words;
  summary: [Words, Words][];
  facts: [Words, Words][];
  warnings: Words[];
  notes: Words[];
  chapters: { id: string; title: Words; figures: { title: Words; caption: Words; animation?: Animation; listing?: Listing }[] }[];
  /** The player's page, with no data yet. */
  player: string;
}

// What the pages make of it.

type Verdict = "right" | "follows" | "wrong";

interface PlotSource {
  localize(words: Words): string;
  evaluate(formula: Formula): number;
  operands(formula: Formula): Cell[];
}

interface Cell {
  grid: Grid;
  row: number;
  col: number;
  origin: CellData["origin"];
  /** NaN is a missing value. */
  value: number;
  original: number;
  formula?: Formula;
  choices?: Words[];
  stale: boolean;
  isWrong?: boolean;
  /** Its place in the order of filling in; −1 if it is there from the start. */
  turn: number;
}

/** Written arithmetic: plain text, and the cells that are mentioned. */
type Token = string | { cell: Cell; text: string };
