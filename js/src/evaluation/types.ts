import type { Case, Cases, Rate, Spending, Status } from "../kit";
import type { Measure } from "./measures";

export interface Overrule {
  edit: number;
  id: string;
  repeat: number;
  score: number | null;
  lapsed: boolean;
}

export interface Grouping {
  column: string;
  groups: { name: string; rate: Rate; attempts: number }[];
}

export interface Breakdown {
  by: "class" | "field" | "tool" | "stage";
  lines: { name: string; part: string; failures: number; rates: Record<string, Rate> }[];
  total: number;
}

export type Cell = [expected: number, given: number, attempts: number];

export interface Matrix {
  /** The last stands for "no label". */
  labels: string[];
  /** The classes that are drawn, with those that are confused side by side. */
  order: number[];
  /** The fullest first. */
  cells: Cell[];
  macro_f1: number;
}

/** A part is a cell of the matrix or a line of a breakdown, such as "cell 3 5" or "field 2". */
export type ChoosePart = (part: string) => void;

export interface Attempt extends Case {
  _parts?: string[];
}

export interface Data {
  model: string;
  size: number;
  asked: number;
  /** Set while the run goes on. */
  planned: number | null;
  rate: Rate;
  counts: Partial<Record<Status, number>>;
  stopped: string | null;
  /** `doubt` is set when most verdicts are unsure, so that the rate says little. */
  grading: {
    doubt: string;
    how: string;
    check: string;
    disputed: { id: string; repeat: number }[];
  };
  helper_is_model: boolean;
  saved: boolean;
  spending: Spending[];
  cases: Cases<Attempt>;
  breakdowns: Breakdown[];
  matrix: Matrix | null;
  groupings: Grouping[];
  overrules: Overrule[];
  measures: Measure[];
}

export interface Filter {
  words: string;
  status: Status | null;
  part: string | null;
  group: [column: string, name: string] | null;
  attempt: [id: string, repeat: number] | null;
}
