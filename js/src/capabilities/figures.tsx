import { Badge, count, type Rate, RateBar, rateText } from "../kit";
import type { Lens, Linked, Other } from "./tree";

export const MARKS = { weak: "▼", strong: "▲" };
export const NOUNS = { weak: "weakness", strong: "strength" };

export function points(difference: number): string {
  const whole = Math.round(difference * 100);
  return `${whole > 0 ? "+" : whole < 0 ? "−" : ""}${Math.abs(whole)}`;
}

export function rateOf(other: Other, at: number): Rate {
  const { value, low, high, size } = other;
  return { value: value[at] ?? null, low: low[at] ?? 0, high: high[at] ?? 1, size: size[at] ?? 0 };
}

export function isThin(node: Linked, lens: Lens): boolean {
  return (lens.other ? (lens.other.shared[node.at] ?? 0) : node.rate.size) < lens.minScored;
}

export function figureText(node: Linked, lens: Lens): string {
  const { other } = lens;
  if (isThin(node, lens)) return `too little data (${count(node.size, "case")})`;
  if (!other) return rateText(node.rate);
  const margin = Math.round((other.margin[node.at] ?? 0) * 100);
  const shared = count(other.shared[node.at] ?? 0, "shared case");
  return `${points(other.difference[node.at] ?? 0)} ±${margin} points on ${shared}`;
}

/** A paired difference, on a track from -50 to +50 points. */
export function DifferenceBar({ other, at }: { other: Other; at: number }) {
  const [value, margin = 0] = [other.difference[at], other.margin[at]];
  if (value == null) return <span class="muted">no shared cases</span>;
  const place = (difference: number) => Math.min(100, Math.max(0, 50 + difference * 100));
  const [left, right] = [place(value - margin), place(value + margin)];
  const tone = Math.abs(value) <= margin ? "neutral" : value > 0 ? "good" : "bad";
  return (
    <span class={`rate tone-${tone}`}>
      <b class="num">{points(value)}</b>
      <span class="track" aria-hidden="true">
        <i class="baseline" style={{ left: "50%" }} />
        <i class="band" style={{ left: `${left}%`, width: `${right - left}%` }} />
        <i class="point" style={{ left: `${place(value)}%` }} />
      </span>
      <span class="num small muted" title="95% margin in points, and the number of shared cases">
        ±{Math.round(margin * 100)} of {count(other.shared[at] ?? 0)}
      </span>
    </span>
  );
}

export function Figure({ node, lens }: { node: Linked; lens: Lens }) {
  if (isThin(node, lens)) return <span class="small muted">{figureText(node, lens)}</span>;
  if (lens.other) return <DifferenceBar other={lens.other} at={node.at} />;
  const tone = !lens.marked.has(node) ? "neutral" : lens.side === "weak" ? "bad" : "good";
  return <RateBar rate={node.rate} baseline={lens.overall} tone={tone} />;
}

export function Finding({ node, lens }: { node: Linked; lens: Lens }) {
  if (!lens.marked.has(node)) return null;
  return <Badge tone={lens.side === "weak" ? "bad" : "good"}>{NOUNS[lens.side]}</Badge>;
}
