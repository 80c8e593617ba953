// The shapes that probewidgets/views/cases.py writes.

export type Status =
  "correct" | "wrong" | "truncated" | "refused" | "unanswered" | "unsure" | "error" | "unscored";
export type Maker = "rule" | "model" | "person" | "source";
export type Tone = "good" | "bad" | "warn" | "neutral" | "info";
/** What became of a failure mode under another model. */
export type Fate = "new" | "persisting" | "shrunk" | "fixed" | "untested";

export interface Rate {
  value: number | null;
  low: number;
  high: number;
  size: number;
}

/** One model's score less another's, on the cases that they share. */
export interface Difference extends Rate {
  value: number;
}

/** One attempt. Its texts are missing in a report made without them. */
export interface Case {
  id: string;
  repeat?: number;
  status?: Status;
  score?: number | null;
  origin?: string;
  verification?: string;
  graded_by?: Maker;
  capability?: string;
  parent?: string;
  task?: string;
  question?: string;
  context?: [string, string][];
  reference?: string[];
  response?: string;
  reasoning?: string;
  extracted?: string;
  feedback?: string;
  evidence?: string;
  /** Parts of the response to mark as evidence. */
  marks?: string[];
  extra?: Record<string, string>;
}

export interface Cases<Item extends Case = Case> {
  rows: Item[];
  total: number;
}
