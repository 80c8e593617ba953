// Draws the tree on a canvas, a few batched paths in all, so that thousands of nodes stay smooth.
import { BAND, type Layout, type Sector, type Spot } from "./layout";
import type { Node, Outcome } from "./model";

export const INKS = ["fg", "muted", "bg", "panel", "line", "accent", "c0", "c1", "bad"] as const;
export type Inks = Record<(typeof INKS)[number], string>;

/** Above this many nodes, links are straight and nodes jump to their places. */
export const CROWD = 1500;

export interface Scene {
  layout: Layout;
  /** How many probes to show. */
  moment: number;
  /** Whether unanswered probes are being asked right now. */
  live: boolean;
  focus?: Node;
  selected: ReadonlySet<number>;
  collapsed: ReadonlySet<number>;
}

/** Where the disc lies on the canvas, in CSS pixels. */
export interface Frame {
  x: number;
  y: number;
  size: number;
  width: number;
  height: number;
}

/** A node as it was drawn, for finding what the pointer is on. */
export interface Mark extends Spot {
  x: number;
  y: number;
}

type Pen = CanvasRenderingContext2D;

export function project(frame: Frame, angle: number, radius: number): [number, number] {
  const reach = frame.size * radius;
  return [frame.x + reach * Math.sin(angle), frame.y - reach * Math.cos(angle)];
}

export function paint(pen: Pen, scene: Scene, marks: Mark[], frame: Frame, inks: Inks) {
  const at = new Map(marks.map((mark) => [mark.node, mark]));
  const size = Math.min(6, Math.max(1.1, 0.27 * scene.layout.spacing * frame.size));
  const seen = ({ x, y }: Mark) => x > -9 && y > -9 && x < frame.width + 9 && y < frame.height + 9;
  const crowded = marks.length > CROWD;

  function links(wanted: (node: Node) => boolean, ink: string, width: number, alpha: number) {
    pen.beginPath();
    for (const to of marks) {
      const from = to.node.parent && wanted(to.node) && at.get(to.node.parent);
      if (!from) continue;
      pen.moveTo(from.x, from.y);
      if ((crowded && to.node.depth > 2) || !from.radius) pen.lineTo(to.x, to.y);
      else {
        const middle = (from.radius + to.radius) / 2;
        const [out, back] = [project(frame, from.angle, middle), project(frame, to.angle, middle)];
        pen.bezierCurveTo(...out, ...back, to.x, to.y);
      }
    }
    Object.assign(pen, { strokeStyle: ink, lineWidth: width, globalAlpha: alpha });
    pen.stroke();
  }

  function dots(wanted: (node: Node) => boolean, shape: Shape, radius: number, style: Style) {
    Object.assign(pen, { globalAlpha: style.alpha ?? 1, lineWidth: 1.25 });
    Object.assign(pen, { fillStyle: style.fill, strokeStyle: style.stroke });
    for (const mark of marks) {
      if (!wanted(mark.node) || !seen(mark)) continue;
      if (radius < 2 && style.fill) {
        pen.fillRect(mark.x - radius * 0.8, mark.y - radius * 0.8, radius * 1.6, radius * 1.6);
        continue;
      }
      // One small path each is far quicker to rasterise than one path with thousands of parts.
      pen.beginPath();
      shape(pen, mark.x, mark.y, radius);
      if (style.fill) pen.fill();
      if (style.stroke) pen.stroke();
    }
  }

  backdrop(pen, scene.layout.sectors, frame, inks);
  const thin = Math.min(1, size / 2.5);
  const decided = (node: Node) => node.outcome === "failed" || node.outcome === "passed";
  const path = new Set(scene.focus?.lineage());
  links((n) => n.depth === 1, inks.muted, 1, 0.45);
  links((n) => n.depth === 2 && n.children.length > 0, inks.muted, thin, 0.55);
  if (!crowded) links((n) => n.depth === 2 && !n.children.length, inks.muted, 0.6, 0.25);
  links((n) => n.depth > 2 && n.outcome === "failed", inks.c1, thin, 0.75);
  links((n) => n.depth > 2 && n.outcome === "passed", inks.c0, thin, 0.6);
  links((n) => n.depth > 2 && !decided(n), inks.muted, thin, 0.4);
  if (scene.live) links((n) => n.awaited, inks.fg, 1, 0.6);
  links((n) => path.has(n), inks.fg, 2, 1);

  dots((n) => scene.selected.has(n.place), circle, size + 3.5, { fill: inks.accent, alpha: 0.25 });
  const styles: Record<Outcome, [Shape, number, Style]> = {
    passed: [circle, 0.82, { fill: inks.c0 }],
    unscored: [square, 0.7, { fill: inks.bg, stroke: inks.muted }],
    waiting: [circle, 0.75, { fill: inks.bg, stroke: inks.muted }],
    failed: [diamond, 1.25, { fill: inks.c1 }],
  };
  for (const [outcome, [shape, scale, style]] of Object.entries(styles)) {
    dots((n) => n.outcome === outcome && !n.dropped, shape, size * scale, style);
    dots((n) => n.outcome === outcome && n.dropped, shape, size * scale, { ...style, alpha: 0.3 });
  }
  dots((n) => n.kind === "branch", circle, 2.75, { fill: inks.bg, stroke: inks.muted });
  dots((n) => n.kind === "root", circle, 4.5, { fill: inks.fg });
  dots((n) => scene.collapsed.has(n.place), square, size + 3, { stroke: inks.fg });
  dots((n) => n === scene.focus, circle, size + 5, { stroke: inks.fg });
  pen.globalAlpha = 1;
}

/** The band of macro probes, and on the rim each branch's share of failures. */
function backdrop(pen: Pen, sectors: Sector[], frame: Frame, inks: Inks) {
  function arc(radius: number, start: number, end: number, ink: string, width: number) {
    pen.beginPath();
    pen.arc(frame.x, frame.y, frame.size * radius, start - Math.PI / 2, end - Math.PI / 2);
    Object.assign(pen, { strokeStyle: ink, lineWidth: width });
    pen.stroke();
  }
  const [inner, outer] = BAND;
  for (const { node, start, end } of sectors) {
    pen.globalAlpha = node.dropped ? 0.35 : 1;
    arc((inner + outer) / 2, start, end, inks.panel, (outer - inner + 0.04) * frame.size);
    arc(1, start, end, inks.line, 4);
    if (node.failures)
      arc(1, start, start + ((end - start) * node.failures) / node.scored, inks.c1, 4);
  }
}

interface Style {
  fill?: string;
  stroke?: string;
  alpha?: number;
}
type Shape = (pen: Pen, x: number, y: number, radius: number) => void;

const circle: Shape = (pen, x, y, r) => pen.arc(x, y, r, 0, 2 * Math.PI);
const square: Shape = (pen, x, y, r) => pen.rect(x - r, y - r, 2 * r, 2 * r);
const diamond: Shape = (pen, x, y, r) => {
  pen.moveTo(x, y - r);
  pen.lineTo(x + r, y);
  pen.lineTo(x, y + r);
  pen.lineTo(x - r, y);
  pen.closePath();
};
