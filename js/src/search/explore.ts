// What the reader has done to the tree: the node in focus, the selection, and what is collapsed.
import { useState } from "preact/hooks";
import { useHost } from "../kit";
import { find, type Node, ROOT, type Tree } from "./model";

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
  const shown = (node: Node) => node.born < tree.moment;
  const focus = find(tree, place).lineage().find(shown) ?? tree.root;
  const tests = (top: Node) =>
    top.subtree().flatMap((node) => (node.outcome && shown(node) ? [node.place] : []));
  const meant = (node: Node) => (node.outcome ? [node.place] : tests(node));

  function choose(places: ReadonlySet<number>) {
    setSelected(places);
    host.select([...places]);
  }

  function look(node: Node) {
    setPlace(node.place);
    const hiding = node.lineage().filter((above) => above !== node && collapsed.has(above.place));
    if (hiding.length)
      setCollapsed(
        toggled(
          collapsed,
          hiding.map((above) => above.place),
        ),
      );
  }

  /** Where a key leads from the focus, if it is one that moves. */
  function lead(key: string): Node | undefined {
    const turn = (nodes: Node[], step: number) =>
      nodes.at(
        (Math.max(nodes.indexOf(focus), Math.min(0, step) - step - 1) + step) % nodes.length,
      );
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
    /** Focuses on a node and selects it, alone or besides the others. A branch means its tests. */
    pick(node: Node, besides = false) {
      look(node);
      const places = node.parent ? meant(node) : [];
      choose(besides ? toggled(selected, places) : new Set(places));
    },
    pickBelow: (node: Node) => choose(new Set(tests(node))),
    fold(node: Node) {
      if (node.parent && node.children.length) setCollapsed(toggled(collapsed, [node.place]));
    },
  };
}
