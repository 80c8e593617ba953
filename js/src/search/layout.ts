// Each branch has a sector. Its macro probes fill an inner band, and micro grows outward from there.
import type { Node, Tree } from "./model";

const HUB = 0.17;
export const BAND = [0.27, 0.52] as const;
const SEEDS = 0.585;
const TIPS = 0.95;
const GOLDEN = (Math.sqrt(5) - 1) / 2;
const TURN = 2 * Math.PI;

/** A place in a disc of radius 1. The angle runs clockwise from the top. */
export interface Spot {
  node: Node;
  angle: number;
  radius: number;
}

export interface Sector {
  node: Node;
  start: number;
  end: number;
}

export interface Layout {
  /** Parents first. What is collapsed away is left out. */
  spots: Spot[];
  sectors: Sector[];
  /** The usual distance between neighbouring marks. */
  spacing: number;
}

export function layOut(tree: Tree, collapsed: ReadonlySet<number>): Layout {
  const open = (node: Node) => (collapsed.has(node.place) ? [] : node.children);
  const tips = new Uint32Array(tree.nodes.length);
  const tipsOf = (nodes: Node[]) => nodes.reduce((sum, node) => sum + (tips[node.place] ?? 0), 0);
  let deepest = 3.5;
  for (const node of tree.nodes.toReversed()) {
    tips[node.place] = Math.max(1, tipsOf(open(node)));
    deepest = Math.max(deepest, node.depth);
  }

  const branches = tree.root.children.map((node) => {
    const grown = open(node).filter((child) => child.children.length);
    const loose = open(node).filter((child) => !child.children.length);
    return { node, grown, loose, need: 1 + Math.max(tipsOf(grown), loose.length / 2.5) };
  });
  const needs = branches.reduce((sum, { need }) => sum + need, 0);
  const gap = branches.length > 1 ? Math.min(0.05, 0.9 / branches.length) : 0;
  const layout: Layout = {
    spots: [{ node: tree.root, angle: 0, radius: 0 }],
    sectors: [],
    spacing: 1,
  };

  function spread(nodes: Node[], start: number, end: number) {
    const queue = [{ nodes, start, end }];
    for (const row of queue) {
      const each = (row.end - row.start) / tipsOf(row.nodes);
      let at = row.start;
      for (const node of row.nodes) {
        const width = each * (tips[node.place] ?? 1);
        const radius = SEEDS + (TIPS - SEEDS) * ((node.depth - 2) / (deepest - 2)) ** 0.8;
        layout.spots.push({ node, angle: at + width / 2, radius });
        queue.push({ nodes: open(node), start: at, end: at + width });
        at += width;
      }
    }
  }

  let at = 0;
  for (const { node, grown, loose, need } of branches) {
    // A fifth of the circle is shared evenly, so that a quiet branch keeps room for its name.
    const width = TURN * (0.2 / branches.length + (0.8 * need) / needs);
    const [start, end] = [at + gap / 2, at + width - gap / 2];
    at += width;
    layout.sectors.push({ node, start, end });
    layout.spots.push({ node, angle: (start + end) / 2, radius: gap ? HUB : 0 });
    scatter(loose, start, end, layout.spots);
    spread(grown, start, end);
  }
  layout.spacing = 1.25 / Math.sqrt(layout.spots.length);
  return layout;
}

/** A golden-ratio lattice: even at any count, and one more point hardly moves the others. */
function scatter(nodes: Node[], start: number, end: number, spots: Spot[]) {
  const [inner, outer] = BAND;
  nodes.forEach((node, index) => {
    const across = (0.5 + index * GOLDEN) % 1;
    const out = (index + 0.5) / nodes.length;
    const radius = Math.sqrt(inner ** 2 + out * (outer ** 2 - inner ** 2));
    spots.push({ node, angle: start + (end - start) * (0.04 + 0.92 * across), radius });
  });
}
