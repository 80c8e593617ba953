// The shapes that probewidgets/views/cases.py writes.

export type Status =
  "correct" | "wrong" | "truncated" | "refused" | "unanswered" | "unsure" | "error" | "unscored";
export type Maker = "rule" | "model" | "person" | "source";
export type Tone = "good" | "bad" | "warn" | "neutral" | "info";
/** What became of a failure mode under another model. */
export type Fate = "new" | "grown" | "persisting" | "moved" | "shrunk" | "fixed" | "untested";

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

/** A picture as a data URL, or else a text that says why there is none. */
export interface Picture {
  thumbnail?: string;
  text?: string;
}

export interface Call {
  id?: string;
  name: string;
  arguments: string;
}

export interface Turn {
  /** Its place in the input or the trace. The middle of a very long one is left out. */
  at: number;
  role: string;
  text?: string;
  images?: Picture[];
  calls?: Call[];
  /** On a tool's result: the tool, and the id of the call. */
  name?: string;
  answers?: string;
}

/** A remark on one part of a case. See `Note` in probewidgets/views/transcripts.py. */
export interface Note {
  part: "message" | "question" | "passage" | "tool" | "step" | "expected";
  at: number;
  label: string;
  tone: Tone;
  quote?: string | null;
  expected?: string | null;
  actual?: string | null;
}

/** An object or a tool call, beside the expected one. */
export interface Compared {
  tool?: string;
  outcome?: "matches" | "differs" | "not made" | "not expected";
  step?: number | null;
  fields: [place: string, outcome: string, expected: string | null, given: string | null][];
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
  /** The input's turns, but for the question, whose place among them is `question_at`. */
  messages?: Turn[];
  question_at?: number;
  images?: Picture[];
  passages?: { at: number; text: string }[];
  passage_count?: number;
  tools?: [name: string, description: string, parameters: string][];
  tool_count?: number;
  trace?: Turn[];
  reference_calls?: Call[];
  notes?: Note[];
  reference?: string[];
  response?: string;
  reasoning?: string;
  extracted?: string;
  feedback?: string;
  evidence?: string;
  differences?: Compared[];
  /** Parts of the response to mark as evidence. */
  marks?: string[];
  extra?: Record<string, string>;
}

export interface Cases<Item extends Case = Case> {
  rows: Item[];
  total: number;
}
