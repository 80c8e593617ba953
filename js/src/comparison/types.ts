// The shapes that probewidgets/views/comparison.py writes.
import type { Case, Difference, Fate, Rate } from "../kit";

/** The last model's attempt at a case, and those of the others. */
export interface Pair extends Case {
  change: "fixed" | "broken" | "same";
  earlier: Case[];
}

/** A place in `Data.lists`. */
export type List = number;

export interface Change {
  difference: Difference;
  outcome: "better" | "worse" | "no clear change" | "untested";
}

/** A capability node or a slice. */
export interface Part extends Change {
  id: string;
  name: string;
  broken: List;
  fixed: List;
}

export interface Movement {
  name: string;
  fate: Fate;
  counts: number[];
  still_failing: number;
  unscored: List;
  unchecked: number;
  /** Each model's failures of this mode. */
  cases: List[];
}

export type Models = { name: string; rate: Rate }[];

export interface Data extends Change {
  models: Models;
  advice: string | null;
  caveat: string | null;
  lacking: { nodes: string | null; modes: string | null };
  unlike: number;
  broken: List;
  fixed: List;
  unscored: List;
  all: List;
  /** For each model, the shared cases from its lowest score up. */
  by_model: List[];
  metrics: (Change & { name: string; models: Models; lower: List; higher: List })[];
  nodes: Part[];
  slices: Part[];
  fates: Partial<Record<Fate, number>>;
  modes: Movement[];
  /** `held` has the places in `cases` of those that had room. A kernel gives the rest. */
  lists: { total: number; held: number[] }[];
  cases: Pair[];
}
