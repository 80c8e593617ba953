import {
  Badge,
  count,
  type Difference,
  DifferenceBar,
  points,
  type Rate,
  RateBar,
  rateText,
} from "../kit";
import type { Lens, Linked, Other } from "./tree";

export const MARKS = { weak: "▼", strong: "▲" };
export const NOUNS = { weak: "weakness", strong: "strength" };

function leadOver(other: Other, at: number): Difference | undefined {
  const [value, margin = 1] = [other.difference[at], other.margin[at]];
  if (value == null) return undefined;
  const [low, high] = [Math.max(-1, value - margin), Math.min(1, value + margin)];
  return { value, low, high, size: other.shared[at] ?? 0 };
}

export function rateOf(other: Other, at: number): Rate {
  const { value, low, high, size } = other;
  return { value: value[at] ?? null, low: low[at] ?? 0, high: high[at] ?? 1, size: size[at] ?? 0 };
}

export function isThin(node: Linked, lens: Lens): boolean {
  return (lens.other ? (lens.other.shared[node.at] ?? 0) : node.rate.size) < lens.minScored;
}

export function figureText(node: Linked, lens: Lens): string {
  if (isThin(node, lens)) return `too little data (${count(node.size, "case")})`;
  const lead = lens.other && leadOver(lens.other, node.at);
  if (!lead) return rateText(node.rate);
  const shared = count(lead.size, "shared case");
  return `${points(lead.value)} points (${points(lead.low)} to ${points(lead.high)}) on ${shared}`;
}

/** By how much the tree's model leads another in the node at a place. */
export function Lead({ other, at }: { other: Other; at: number }) {
  const lead = leadOver(other, at);
  if (!lead) return <span class="muted">no shared cases</span>;
  return <DifferenceBar difference={lead} reach={0.5} />;
}

export function Figure({ node, lens }: { node: Linked; lens: Lens }) {
  if (isThin(node, lens)) return <span class="small muted">{figureText(node, lens)}</span>;
  if (lens.other) return <Lead other={lens.other} at={node.at} />;
  const tone = !lens.marked.has(node) ? "neutral" : lens.side === "weak" ? "bad" : "good";
  return <RateBar rate={node.rate} baseline={lens.overall} tone={tone} />;
}

export function Finding({ node, lens }: { node: Linked; lens: Lens }) {
  if (!lens.marked.has(node)) return null;
  return <Badge tone={lens.side === "weak" ? "bad" : "good"}>{NOUNS[lens.side]}</Badge>;
}
