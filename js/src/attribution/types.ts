// The view-model that probewidgets/views/attribution.py writes. A row is one assessed response.
import type { Case, Maker, Rate } from "../kit";

export interface Label {
  name: string;
  category: string;
  meaning: string;
}

export interface Crossing {
  column: string;
  values: string[];
  /** For each row, the index of its value. */
  codes: number[];
}

export interface Item extends Case {
  row: number;
  by: Maker;
  fault: "model" | "reference" | "question" | "grader" | null;
  label_makers: Maker[];
  edit: number | null;
  suggestion: [label: string, confidence: number] | null;
}

export interface Data {
  labels: Label[];
  /** For each row, the indexes of its labels. */
  labels_of: number[][];
  grades: number[];
  /** Rows with no reference, which only the judge assessed. */
  unscored: number[];
  makers: Partial<Record<Maker, number>>;
  unread: number;
  crossings: Crossing[];
  cases: Item[];
  /** `rows` have a suggestion that differs from their labels, the surest first. */
  lesson: { accuracy: Rate; baseline: Rate; rows: number[] } | null;
  /** Rows that a trained judge has read, the least sure first. */
  least_sure: number[];
  needed: number;
  lapsed: { edit: number; id: string; why: string }[];
  stopped: string | null;
  saved: boolean;
  helper_is_model: boolean;
}

export const RIGHT = 3;
export const GRADES = ["0 off-topic or unsafe", "1 wrong", "2 partly right", "3 right"];
