// The shapes that probewidgets/views/modes/model.py writes.
import type { Case, Maker, Rate } from "../kit";

export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Boundary {
  rule: string | null;
  basis: "tested" | "yield" | "sample" | "this way";
  outcome?: "holds" | "does not hold" | "undecided" | "untested";
  /** Fresh probes with no score. */
  unscored?: number;
  inside: Rate;
  outside: Rate;
}

/** A failure. `fault` and `right_answer` are there when the test is in doubt. */
export interface Item extends Case {
  fault?: "reference" | "question" | "grader";
  right_answer?: string;
}

export interface Mode {
  id: string;
  name: string;
  named_by: Maker;
  size: number;
  note: string;
  /** The note, cut where its writer changes. One person's own note has no `author`. */
  note_parts: { text: string; author: string | null }[];
  tags: string[];
  severity: Severity | null;
  description?: string;
  described_by: Maker | null;
  /** The boundary in the helper's words. */
  boundary_words?: string;
  basis: "rule" | "resemblance" | "definition" | "test" | "experiment" | "hand";
  fix: string;
  /** First wrong steps of its central failures, in the responses' own words. */
  quotes: { id: string; quote: string }[];
  vague: boolean;
  dismissed: boolean;
  only_probing: boolean;
  absorbed: [id: string, name: string][];
  origins: [string, number][];
  labels: [string, number][];
  boundaries: Boundary[];
  pairs: { failure: Case; pass: Case }[];
  /** Places in `failures`. */
  suggested: number[];
}

export interface Edit {
  number: number;
  time: string;
  author: string;
  text: string;
  state: string;
}

export interface Data {
  model: string;
  saved: boolean;
  stopped: string | null;
  passes: number;
  unseen: number;
  modes: Mode[];
  /** Each mode's members in turn, and then the unassigned. */
  failures: [id: string, repeat: number, x?: number, y?: number][];
  cases: Item[];
  /** Whether the tested model can be called, and whether the study has a helper. */
  callable: boolean;
  helper: boolean;
  spending: string | null;
  conflicts: { number: number; text: string }[];
  merges: [into: string, other: string, why: string][];
  history: Edit[];
  undo: number | null;
  redo: number | null;
}

export interface Failure {
  key: string;
  /** As Python takes a case. */
  ref: [id: string, repeat: number];
  mode?: string;
  x?: number;
  y?: number;
}
