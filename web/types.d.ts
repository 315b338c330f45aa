// The data that src/render/html.cpp writes into the page.

type Language = "en" | "zh";
type Words = string | Record<Language, string>;
/** x, y, width, height */
type Box = [number, number, number, number];

/** Cells are numbered through all the grids, and a formula uses only earlier ones. */
type Formula = number | { cell: number } | Operation;
type Operation = [string, ...Formula[]];

interface CellData {
  origin: "absent" | "given" | "constant" | "recorded" | "derived" | "outside";
  value: number | null;
  formula?: Formula;
  choices?: number;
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
  cells: CellData[];
}

interface Plot {
  box: Box;
  x: [number, number];
  y: [number, number];
  axes: boolean;
  picture: number[][];
  series: { mark: "line" | "latest_line" | "path" | "dots" | "rings" | "bars"; points: [Formula, Formula][] }[];
  tags: [number, number, Words][];
}

interface Section {
  title: Words;
  width: number;
  height: number;
  divider?: number;
  grids: { grid: number; box: Box }[];
  texts: { text: Words; box: Box; look: string }[];
  plots: Plot[];
}

interface SheetData {
  language: Language;
  words: Record<string, Words>;
  title: Words;
  summary: Words;
  complete: boolean;
  choices: Words[][];
  grids: Grid[];
  sections: Section[];
  steps: { title: Words; caption: Words; grids: number[]; section: number; example?: number }[];
}

// What the player makes of it.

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
  /** Its place in the order of filling in; −1 if it is there from the start. */
  stale: boolean;
  turn: number;
}

/** Written arithmetic: plain text, and the cells that are mentioned. */
type Token = string | { cell: Cell; text: string };
