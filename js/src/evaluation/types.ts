import type { Cases, Rate, Spending, Status } from "../kit";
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

export interface Data {
  model: string;
  size: number;
  asked: number;
  /** Set while the run goes on. */
  planned: number | null;
  rate: Rate;
  counts: Partial<Record<Status, number>>;
  stopped: string | null;
  helper_is_model: boolean;
  saved: boolean;
  spending: Spending[];
  cases: Cases;
  groupings: Grouping[];
  overrules: Overrule[];
  measures: Measure[];
}

export interface Filter {
  words: string;
  status: Status | null;
  group: [column: string, name: string] | null;
  attempt: [id: string, repeat: number] | null;
}
