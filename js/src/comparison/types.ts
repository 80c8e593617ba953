// The shapes that probewidgets/views/comparison.py writes.
import type { Case, Difference, Fate, Rate, Status } from "../kit";

/** The last model's attempt at a case, and those of the others. */
export interface Pair extends Case {
  change: "fixed" | "broken" | "same";
  earlier: { status: Status; response?: string }[];
}

export interface Movement {
  name: string;
  fate: Fate;
  counts: number[];
  still_failing: number;
  total: number;
  ids: string[];
}

export interface Data {
  models: { name: string; rate: Rate }[];
  difference: Difference;
  advice: string | null;
  lacking: { nodes: string | null; modes: string | null };
  unlike: number;
  flips: { fixed: number; broken: number };
  nodes: { id: string; name: string; difference: Difference; flipped: number; ids: string[] }[];
  fates: Partial<Record<Fate, number>>;
  modes: Movement[];
  cases: Pair[];
}
