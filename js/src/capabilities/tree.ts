// The view-model that probewidgets/views/capabilities.py writes, and what is derived from it.
import { type Case, hasWords, type Maker, type Rate } from "../kit";

export interface Node {
  id: string;
  /** An index into `nodes`, which are in depth-first order; -1 for the root. */
  parent: number;
  name: string;
  named_by: Maker;
  about: string;
  shaped: boolean;
  size: number;
  rows: number;
  failures: number;
  rate: Rate;
  sum: number;
  /** Upper bounds, on the rate and on one minus the rate, that hold for all nodes together. */
  ceiling: number;
  mirror_ceiling: number;
}

/** Another model, with one entry per node in each column. */
export interface Other {
  model: string;
  value: (number | null)[];
  low: number[];
  high: number[];
  size: number[];
  shared: number[];
  difference: (number | null)[];
  margin: number[];
  /** Its attempts in each node, and some of them. With many models, only a kernel has them. */
  rows?: number[];
  cases: (Case & { _home: number })[];
}

export interface Crossing {
  names: string[];
  cells: [node: number, name: number, failures: number][];
}

/** A mode or an error label, by its place in a crossing's `names`. */
export type Among = [kind: "modes" | "labels", code: number];

export interface Data {
  model: string;
  measure: string;
  basis: string;
  stopped: string | null;
  saved: boolean;
  can_search: boolean;
  min_scored: number;
  pass_mark: number;
  nodes: Node[];
  nodes_left_out: number;
  weaknesses: number[];
  weakest: number[];
  others: Other[];
  models_left_out: number;
  /** `_home` is the place of the deepest node that holds the case. */
  cases: (Case & { _home: number; _modes?: number[]; _labels?: number[] })[];
  modes: Crossing | null;
  labels: Crossing | null;
  lapsed: string[];
}

export interface Linked extends Node {
  at: number;
  /** The index after its last descendant. */
  end: number;
  /** From the root down to its parent. */
  above: Linked[];
  children: Linked[];
}

export function link(nodes: Node[]): Linked[] {
  const linked: Linked[] = [];
  for (const [at, node] of nodes.entries()) {
    const parent = linked[node.parent];
    const above = parent ? [...parent.above, parent] : [];
    const own = { ...node, at, end: at + 1, above, children: [] };
    for (const ancestor of above) ancestor.end = at + 1;
    parent?.children.push(own);
    linked.push(own);
  }
  return linked;
}

/** Whether the node at a place is this one, or lies under it. */
export const holds = (node: Linked, at: number) => node.at <= at && at < node.end;

export type Side = "weak" | "strong";

const Z = 1.959964;

/** `Tally.weaknesses` of findings.py, here so that the slider needs no kernel. Worst first. */
export function findings(root: Linked, side: Side, threshold: number, minScored: number): Linked[] {
  const weak = side === "weak";
  const level = weak ? threshold : 1 - threshold;
  const sum = (node: Node) => (weak ? node.sum : node.rate.size - node.sum);
  function under(node: Linked): Linked[] {
    const inside = node.children.flatMap(under);
    if (!((weak ? node.ceiling : node.mirror_ceiling) < level)) return inside;
    const rest = inside.reduce((left, found) => left - found.rate.size, node.rate.size);
    const restSum = inside.reduce((left, found) => left - sum(found), sum(node));
    const margin = Z * Math.sqrt(rest * level * (1 - level));
    return !inside.length || rest < minScored || restSum + margin < rest * level ? [node] : inside;
  }
  return under(root).sort((a, b) => sum(a) / a.rate.size - sum(b) / b.rate.size || a.at - b.at);
}

export type Order = "size" | "lowest" | "highest" | "name";

/** Compares siblings. In a comparison, "lowest" and "highest" go by the difference. */
export function comparer(order: Order, other?: Other): (a: Linked, b: Linked) => number {
  if (order === "size") return (a, b) => b.size - a.size;
  if (order === "name") return (a, b) => a.name.localeCompare(b.name);
  const sign = order === "lowest" ? 1 : -1;
  function key(node: Linked) {
    const value = other ? other.difference[node.at] : node.rate.value;
    return value == null ? 9 : sign * value;
  }
  return (a, b) => key(a) - key(b);
}

/** The nodes whose name or description has every word, or undefined when there is no query. */
export function matching(nodes: Linked[], query: string): Set<Linked> | undefined {
  if (!query.trim()) return undefined;
  return new Set(nodes.filter(({ id, name, about }) => hasWords([id, name, about], query)));
}

/** The modes or labels of a node's failures, commonest first. */
export function tally(crossing: Crossing, node: Linked): [string, number, number][] {
  const totals = new Map<number, number>();
  for (const [at, name, failures] of crossing.cells) {
    if (holds(node, at)) totals.set(name, (totals.get(name) ?? 0) + failures);
  }
  return [...totals]
    .sort((a, b) => b[1] - a[1])
    .map(([name, failures]) => [crossing.names[name] ?? "", failures, name]);
}

/** What the icicle, the outline and the lists all need to draw a node in the same way. */
export interface Lens {
  overall: number;
  minScored: number;
  side: Side;
  marked: Set<Linked>;
  matched: Set<Linked> | undefined;
  other: Other | undefined;
  selected: Linked;
  sorted(nodes: Linked[]): Linked[];
  choose(node: Linked): void;
}
