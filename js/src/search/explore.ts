// What the reader has done to the tree: the node in focus, the selection, and what is collapsed.
import { useState } from "preact/hooks";
import { useHost, useToggle } from "../kit";
import { find, type Listing, type Node, ROOT, type Tree } from "./model";

function toggled(set: ReadonlySet<number>, places: number[]): Set<number> {
  const next = new Set(set);
  const remove = places.every((place) => set.has(place));
  for (const place of places) remove ? next.delete(place) : next.add(place);
  return next;
}

export type Explorer = ReturnType<typeof useExplorer>;

export function useExplorer(tree: Tree) {
  const host = useHost();
  const [place, setPlace] = useState(ROOT);
  const [selected, setSelected] = useState<ReadonlySet<number>>(new Set());
  const [collapsed, setCollapsed] = useState<ReadonlySet<number>>(new Set());
  const [listing, toggleListing] = useToggle<Listing>();
  const shown = (node: Node) => node.born < tree.moment;
  const focus = find(tree, place).lineage().find(shown) ?? tree.root;
  const probes = (top: Node) =>
    top.subtree().flatMap((node) => (node.outcome && shown(node) ? [node.place] : []));
  const meant = (node: Node) => (node.outcome ? [node.place] : probes(node));

  function choose(places: ReadonlySet<number>) {
    setSelected(places);
    host.select([...places]);
  }

  function look(node: Node) {
    setPlace(node.place);
    const above = new Set(
      node
        .lineage()
        .slice(1)
        .map(({ place }) => place),
    );
    const kept = [...collapsed].filter((place) => !above.has(place));
    if (kept.length < collapsed.size) setCollapsed(new Set(kept));
  }

  /** Where a key leads from the focus, if it is one that moves. */
  function lead(key: string): Node | undefined {
    const turn = (nodes: Node[], step: 1 | -1) => {
      const at = nodes.indexOf(focus);
      // From outside the list, a step leads to its first or its last node.
      return nodes.at(at < 0 ? Math.min(0, step) : (at + step) % nodes.length);
    };
    const siblings = (focus.parent ?? focus).children.filter(shown);
    const children = focus.children.filter(shown);
    const failures = () =>
      tree.nodes.filter((node) => node === focus || (node.outcome === "failed" && shown(node)));
    switch (key) {
      case "ArrowRight":
        return turn(siblings, 1);
      case "ArrowLeft":
        return turn(siblings, -1);
      case "ArrowUp":
        return focus.parent ?? focus;
      case "ArrowDown":
        return children.find((child) => child.children.length) ?? children[0] ?? focus;
      case "n":
        return turn(failures(), 1);
      case "p":
        return turn(failures(), -1);
    }
    return undefined;
  }

  return {
    focus,
    selected,
    collapsed,
    look,
    lead,
    /** What the panel lists while no node is in focus, in place of the branches. */
    listing,
    list(name: Listing) {
      if (name !== listing || !focus.parent) toggleListing(name);
      setPlace(ROOT);
    },
    /** Focuses on a node and selects it, alone or besides the others. A branch means its probes. */
    pick(node: Node, besides = false) {
      look(node);
      const places = node.parent ? meant(node) : [];
      choose(besides ? toggled(selected, places) : new Set(places));
    },
    pickBelow: (node: Node) => choose(new Set(probes(node))),
    fold(node: Node) {
      if (node.parent && node.children.length) setCollapsed(toggled(collapsed, [node.place]));
    },
  };
}
