// What probewidgets/views/search.py sends, and the linked tree that is made of it.
import type { Case } from "../kit";

export type Probe = Case & { change?: string };

export interface Data {
  model: string;
  state: "running" | "pausing" | "paused" | "stopping" | "done";
  steerable: boolean;
  budget: number;
  counts: {
    proposed: number;
    rejected: Record<string, number>;
    verified: number;
    judged: number;
    answered: number;
    unscored: number;
    tokens: number;
    cost: number | null;
    tokens_per_failure: number | null;
    cost_per_failure: number | null;
  };
  stopped: string | null;
  notes: string[];
  /** These three have an entry for each node, parents first. A branch's parent is -1. */
  parents: number[];
  kinds: string;
  outcomes: string;
  names: Record<number, string>;
  dropped: number[];
  cases: Record<number, Probe>;
  rejections: { reason: string; question?: string; evidence?: string }[];
}

const KINDS = { b: "branch", s: "seed", M: "macro", m: "micro" } as const;
const OUTCOMES = { f: "failed", p: "passed", u: "unscored", w: "waiting" } as const;
export type Outcome = (typeof OUTCOMES)[keyof typeof OUTCOMES];

export const ROOT = -1;

export class Node {
  children: Node[] = [];
  depth: number;
  /** Of the probes at and below it, up to the moment shown. */
  visits = 0;
  failures = 0;
  scored = 0;
  /** A probe at or below it awaits its answer. */
  awaited = false;
  /** It or an ancestor was dropped. */
  dropped = false;

  constructor(
    readonly place: number,
    readonly parent: Node | undefined,
    readonly kind: "root" | (typeof KINDS)[keyof typeof KINDS],
    readonly outcome: Outcome | undefined,
    /** How many probes were chosen before it entered the tree. */
    readonly born: number,
    readonly name = "",
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
    parent?.children.push(this);
  }

  /** Whether it counts against the budget. */
  get paid() {
    return this.kind === "macro" || this.kind === "micro";
  }

  lineage(): Node[] {
    const nodes = [];
    for (let at: Node | undefined = this; at; at = at.parent) nodes.push(at);
    return nodes;
  }

  /** Itself and all its descendants. */
  subtree(): Node[] {
    const nodes: Node[] = [this];
    for (const node of nodes) for (const child of node.children) nodes.push(child);
    return nodes;
  }
}

export interface Tree {
  root: Node;
  /** By place. The root is not among them. */
  nodes: Node[];
  probes: Node[];
  /** How many probes are shown and counted. */
  moment: number;
}

/** The whole tree, with counts as they stood after `moment` probes. */
export function build(data: Data, moment = Number.POSITIVE_INFINITY): Tree {
  const root = new Node(ROOT, undefined, "root", undefined, -1, "All branches");
  const nodes: Node[] = [];
  const probes: Node[] = [];
  const dropped = new Set(data.dropped);
  data.parents.forEach((above, place) => {
    const kind = KINDS[data.kinds[place] as keyof typeof KINDS];
    const outcome = OUTCOMES[data.outcomes[place] as keyof typeof OUTCOMES];
    const parent = nodes[above] ?? root;
    const born = kind === "branch" ? -1 : probes.length;
    const node = new Node(place, parent, kind, outcome, born, data.names[place]);
    node.dropped = parent.dropped || dropped.has(place);
    nodes.push(node);
    if (node.paid) probes.push(node);
  });
  for (const node of nodes.toReversed()) {
    if (node.paid && node.born < moment) {
      node.awaited ||= node.outcome === "waiting";
      node.visits += Number(node.outcome !== "waiting");
      node.failures += Number(node.outcome === "failed");
      node.scored += Number(node.outcome === "failed" || node.outcome === "passed");
    }
    const parent = node.parent ?? root;
    parent.visits += node.visits;
    parent.failures += node.failures;
    parent.scored += node.scored;
    parent.awaited ||= node.awaited;
  }
  // A seed that came after the last probe still shows when nothing is being replayed.
  return { root, nodes, probes, moment: moment < probes.length ? moment : probes.length + 1 };
}

export function find(tree: Tree, place: number): Node {
  return tree.nodes[place] ?? tree.root;
}

/** The probes behind each headline figure. */
export const LISTINGS = {
  Answers: (node: Node) => node.outcome !== "waiting",
  Failures: (node: Node) => node.outcome === "failed",
  Flips: flips,
};
export type Listing = keyof typeof LISTINGS;

/** A change that turned a pass into a failure, or a failure into a pass. */
export function flips(node: Node): boolean {
  const pair = [node.outcome, node.parent?.outcome];
  return pair.includes("failed") && pair.includes("passed");
}
