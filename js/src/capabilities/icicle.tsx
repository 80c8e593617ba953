import { useState } from "preact/hooks";
import { Button, diverging, percent, points, useWidth } from "../kit";
import { figureText, isThin, MARKS, NOUNS } from "./figures";
import type { Lens, Linked } from "./tree";

const HEIGHTS = [58, 34, 22, 16];
/** The distance from the overall rate, or between two models, that gets the full colour. */
const FULL = 0.3;

interface Cell {
  node: Linked;
  level: number;
  left: number;
  width: number;
}

function layOut(node: Linked, lens: Lens, level: number, left: number, scale: number): Cell[] {
  if (level === HEIGHTS.length) return [];
  let next = left;
  return lens.sorted(node.children).flatMap((child) => {
    const cell = { node: child, level, left: next, width: child.size * scale };
    next += cell.width;
    return cell.width < 1 ? [] : [cell, ...layOut(child, lens, level + 1, cell.left, scale)];
  });
}

const top = (level: number) => HEIGHTS.slice(0, level).reduce((sum, height) => sum + height, 0);

/** Placed in percent, so that it also fits a printed page. */
function Tile({ cell, lens, whole }: { cell: Cell; lens: Lens; whole: number }) {
  const { node, level, left, width } = cell;
  const { other, matched } = lens;
  const gap = other ? (other.difference[node.at] ?? 0) : (node.rate.value ?? 0) - lens.overall;
  const [thin, faded] = [isThin(node, lens), matched && !matched.has(node)];
  const marked = lens.marked.has(node);
  const kinds = { thin, faded, marked, chosen: node === lens.selected };
  const classes = Object.entries(kinds).flatMap(([name, holds]) => (holds ? [name] : []));
  const figure = other ? points(gap) : percent(node.rate.value);
  return (
    <div
      class={["tile", `level-${level}`, ...classes].join(" ")}
      data-at={node.at}
      style={{
        left: `${(100 * left) / whole}%`,
        width: `${(100 * width) / whole}%`,
        top: `${top(level)}px`,
        height: `${HEIGHTS[level]}px`,
        backgroundColor: diverging(thin ? 0 : gap / FULL),
      }}
    >
      {!faded && width > (level ? 64 : 36) && level < 3 ? (
        <span>
          {marked && `${MARKS[lens.side]} `}
          {!thin && <b>{figure} </b>}
          {width > 60 && node.name}
        </span>
      ) : (
        marked && !faded && width > 8 && <i>{MARKS[lens.side]}</i>
      )}
    </div>
  );
}

function Legend({ lens }: { lens: Lens }) {
  const ramp = `linear-gradient(90deg, ${[-1, 0, 1].map(diverging).join(", ")})`;
  const [low, high] = lens.other
    ? ["behind", "ahead"]
    : [`below ${percent(lens.overall)}`, "above"];
  return (
    <span class="row legend">
      {low}
      <i style={{ background: ramp }} />
      {high}
      <span>
        · {MARKS[lens.side]} {NOUNS[lens.side]}
      </span>
    </span>
  );
}

/** The levels under the chosen node, as wide as they are large. The outline is its keyboard twin. */
export function Icicle({ nodes, lens }: { nodes: Linked[]; lens: Lens }) {
  const [box, width] = useWidth();
  const [hovered, setHovered] = useState<Linked>();
  const { selected } = lens;
  const focus = selected.children.length ? selected : (selected.above.at(-1) ?? selected);
  const cells = layOut(focus, lens, 0, 0, width / focus.size);
  // As tall as the whole tree needs, so that nothing jumps under the pointer on drilling down.
  const levels = nodes.reduce((deepest, node) => Math.max(deepest, node.above.length), 0);
  const under = (event: Event) =>
    nodes[Number((event.target as HTMLElement).closest<HTMLElement>(".tile")?.dataset.at)];
  const hint = lens.other
    ? "Each figure is this model's lead over the other, in points."
    : "Width is the number of cases. Click to drill down.";
  const pointer = {
    onClick: (event: Event) => lens.choose(under(event) ?? selected),
    onPointerMove: (event: Event) => setHovered(under(event)),
    onPointerLeave: () => setHovered(undefined),
  };
  return (
    <div class="overview">
      <nav class="row crumbs" aria-label="Path to the chosen capability">
        {[...selected.above, selected].map((node) => (
          <Button
            key={node.id}
            kind="quiet"
            aria-current={node === selected && "location"}
            onClick={() => lens.choose(node)}
          >
            {node.name}
          </Button>
        ))}
      </nav>
      <div
        ref={box}
        class="icicle"
        role="img"
        aria-label={`The capabilities inside ${focus.name}. The outline lists the same.`}
        style={{ height: `${top(levels)}px` }}
        {...pointer}
      >
        {cells.map((cell) => (
          <Tile key={cell.node.id} cell={cell} lens={lens} whole={width} />
        ))}
      </div>
      <div class="caption small muted">
        <span class="clip">{hovered ? `${hovered.name}: ${figureText(hovered, lens)}` : hint}</span>
        {nodes[0]?.rate.size ? <Legend lens={lens} /> : null}
      </div>
    </div>
  );
}
