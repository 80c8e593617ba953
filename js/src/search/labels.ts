// The names of branches, around the rim.
import { count } from "../kit";
import type { Sector } from "./layout";
import type { Node } from "./model";
import { type Frame, type Inks, project } from "./paint";

const LINE = 15;
const MARGIN = 13;
/** In a narrower picture, as on a phone, names would be cut off. The list of branches has them. */
const LEAST_WIDTH = 380;

export interface Label {
  node: Node;
  left: number;
  right: number;
  y: number;
}

/** Moves sorted positions as little as it takes to keep them `gap` apart, within ±`limit`. */
export function apart(wanted: number[], limit: number, gap = LINE): number[] {
  const sweep = (ys: number[]) => {
    let last = -limit - gap;
    return ys.map((y) => {
      last = Math.max(y, last + gap);
      return last;
    });
  };
  const mirror = (ys: number[]) => ys.map((y) => -y).reverse();
  const downward = mirror(sweep(mirror(sweep(wanted))));
  const upward = sweep(mirror(sweep(mirror(wanted))));
  return downward.map((y, index) => (y + (upward[index] ?? y)) / 2);
}

type Pen = Pick<CanvasRenderingContext2D, "measureText">;

function fitted(pen: Pen, text: string, room: number): string {
  const cut = (length: number) => (length < text.length ? `${text.slice(0, length)}…` : text);
  let length = Math.min(60, text.length);
  while (length > 3 && pen.measureText(cut(length)).width > room) length--;
  return cut(length);
}

/** A name on two lines, broken between words. The second leaves room for `tail`. */
export function wrapped(pen: Pen, text: string, room: number, tail: number): string[] {
  const fits = (line: string, room: number) => pen.measureText(line).width <= room;
  const words = text.split(/(?<=[ _/])/);
  let first = words.length - 1;
  while (first > 0 && !fits(words.slice(0, first).join("").trim(), room)) first--;
  if (!first || fits(text, room - tail)) return [fitted(pen, text, room - tail)];
  return [
    words.slice(0, first).join("").trim(),
    fitted(pen, words.slice(first).join(""), room - tail),
  ];
}

export function label(
  pen: CanvasRenderingContext2D,
  sectors: Sector[],
  frame: Frame,
  inks: Inks,
  focus?: Node,
): Label[] {
  if (frame.width < LEAST_WIDTH) return [];
  const reach = frame.size + MARGIN;
  const limit = reach + LINE;
  const labels: Label[] = [];
  pen.textBaseline = "middle";
  for (const side of [1, -1]) {
    const rows = sectors
      .map(({ node, start, end }) => ({ node, angle: (start + end) / 2 }))
      .filter(({ angle }) => (angle <= Math.PI + 1e-6 ? 1 : -1) === side)
      .sort((a, b) => b.node.failures - a.node.failures)
      .slice(0, Math.floor((2 * limit) / LINE))
      .sort((a, b) => side * (a.angle - b.angle));
    const twoLines = rows.length * LINE <= limit;
    const ys = apart(
      rows.map(({ angle }) => -reach * Math.cos(angle)),
      limit - (twoLines ? LINE / 2 : 0),
      twoLines ? 2 * LINE : LINE,
    );
    rows.forEach(({ node, angle }, index) => {
      const rise = ys[index] ?? 0;
      const clear = Math.sqrt(Math.max(0, reach ** 2 - rise ** 2));
      const x = frame.x + side * Math.max(clear, reach * Math.abs(Math.sin(angle)), 8);
      const y = frame.y + rise;
      pen.beginPath();
      pen.moveTo(...project(frame, angle, 1 + 3 / frame.size));
      pen.lineTo(x - side * 3, y);
      Object.assign(pen, { strokeStyle: inks.line, lineWidth: 1 });
      pen.stroke();

      pen.font = `${focus?.lineage().includes(node) ? 700 : 400} 11.5px system-ui, sans-serif`;
      const tally = node.dropped ? " dropped" : ` ${count(node.failures)}/${count(node.scored)}`;
      const tail = pen.measureText(tally).width;
      const room = Math.max(36 + tail, (side > 0 ? frame.width - x : x) - 3);
      const lines = twoLines
        ? wrapped(pen, node.name, room, tail)
        : [fitted(pen, node.name, room - tail)];
      lines.forEach((line, at) => {
        const last = at === lines.length - 1;
        const own = pen.measureText(line).width;
        const width = own + (last ? tail : 0);
        const left = side > 0 ? x : x - width;
        const middle = y + (at - (lines.length - 1) / 2) * (LINE - 2);
        pen.fillStyle = node.dropped ? inks.muted : inks.fg;
        pen.fillText(line, left, middle);
        pen.fillStyle = node.failures && !node.dropped ? inks.bad : inks.muted;
        if (last) pen.fillText(tally, left + own, middle);
        labels.push({ node, left, right: left + width, y: middle });
      });
    });
  }
  return labels;
}
