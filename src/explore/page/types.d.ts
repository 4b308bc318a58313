// What the library sends the page, and what the page's parts pass each other.

// Debian has no types for D3.
declare const d3: any;

type State = Record<string, string>;
type Pair = [number, number];

interface Packed {
  bytes: 1 | 4 | 8;
  strides: number[];
  data: string;
}
interface Strided {
  values: Uint8Array | Float32Array | Float64Array;
  strides: number[];
}

interface Quantity {
  name: string;
  heading: string;
  words: string;
  title: string;
  units: string;
  factor: number;
  isStatus: boolean;
  isLandscape: boolean;
}

interface Control {
  key: string;
  words: string;
  help: string;
  value: string;
  blank?: string;
  /** `map` and `axes` are above the map, and a name that starts with + is folded away. */
  group: string;
  choices?: { value: string; words: string }[];
  stops?: string[];
  stop?: number;
  /** The starts of the keys that a change to this drops. */
  clears?: string[];
}

/** A label that is text, as it goes in a page, a table and a shell. */
interface Spellings {
  text: string;
  cell: string;
  shell: string;
}

interface MapAxis {
  key: string;
  words: string;
  title: string;
  units: string;
  heading: string;
  numbers: number[] | null;
  texts: Spellings[] | null;
  /** For each cell, the value of `key` that chooses it. */
  entries: string[];
  /** Where the chosen scenario lies, in cells; it may be outside them. */
  place: number | null;
}

/** Values have x varying fastest. */
interface View {
  state: State;
  controls: Control[];
  quantity: Quantity;
  x: MapAxis;
  y: MapAxis;
  values: Float64Array;
  marks: Float64Array;
}

interface Part {
  kind: "table" | "facts" | "paragraph" | "title" | "heading" | "point";
  rows: string[][];
}

interface Profile {
  title: string;
  units: string;
  sizes: number[];
  values: (number | null)[];
  best?: Pair;
  band?: Pair;
  spread?: { quantiles: Pair; sizes: Pair; values: Pair };
}

interface Scenario {
  parts: Part[];
  profile?: Profile;
  command: string;
  python: string;
}

interface Source {
  about: string;
  start: State;
  pins: State[];
  view(state: State, signal: AbortSignal): Promise<View>;
  scenario(state: State, signal?: AbortSignal): Promise<Scenario>;
}

interface StoredDimension {
  name: string;
  dimension: string;
  isSecondLabel: boolean;
  isOwn: boolean;
  words: string;
  title: string;
  units: string;
  phrase: string;
  heading: string;
  shell: string;
  texts?: Spellings[];
  numbers?: Packed;
}
interface StoredQuantity extends Quantity {
  variable: number;
  dimensions: number[];
}
interface StoredCube {
  file: string;
  shell: string;
  marks: number;
  dimensions: StoredDimension[];
  fixed: string[];
  quantities: StoredQuantity[];
  arrays?: Packed[];
}

interface Start {
  live?: { state: State; pins: State[] };
  cube?: StoredCube;
  statuses: string[];
  bits: { infeasible: number; wall: number; unreliable: number; extrapolated: number };
}
