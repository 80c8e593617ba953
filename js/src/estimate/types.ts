import type { Cases, Rate } from "../kit";

/** The estimate after `size` answers, and the interval of a random sample of that size. */
export interface Point extends Rate {
  value: number;
  random: [number, number];
}

export interface Earlier {
  name: string;
  rate: Rate & { value: number };
  cases: Cases;
}

export interface Data {
  model: string | null;
  total: number;
  asked: number;
  budget: number | null;
  running: boolean;
  stopped: string | null;
  guide: string;
  paper: boolean;
  warnings: string[];
  trace: Point[];
  /** Best first. */
  earlier: Earlier[];
  /** Picks by status. */
  counts: Record<string, number>;
  cases: Cases;
}
