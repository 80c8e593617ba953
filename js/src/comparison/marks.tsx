import { count } from "../kit";
import type { Difference } from "./types";

export function points(share: number): string {
  return `${share < 0 ? "−" : "+"}${Math.abs(share * 100).toFixed(1)}`;
}

/** A difference and its interval, on a track whose middle is no change. */
export function DifferenceBar({ difference, reach }: { difference: Difference; reach: number }) {
  const { value, low, high, size } = difference;
  const at = (share: number) => 50 + (50 * share) / reach;
  return (
    <span class={`rate tone-${value < 0 ? "bad" : "good"}`}>
      <b class="num">{points(value)}</b>
      <span class="track" aria-hidden="true">
        <i class="baseline" style={{ left: "50%" }} />
        <i class="band" style={{ left: `${at(low)}%`, width: `${at(high) - at(low)}%` }} />
        <i class="point" style={{ left: `${at(value)}%` }} />
      </span>
      <span class="num small muted">
        {points(low)} to {points(high)} of {count(size)}
      </span>
    </span>
  );
}

/** A mode's failures over the models. All rows share one scale. */
export function Trend({ counts, most }: { counts: number[]; most: number }) {
  const [width, height, pad] = [120, 30, 4];
  const spots = counts.map((failures, index) => ({
    x: pad + (index * (width - 2 * pad)) / (counts.length - 1),
    y: height - pad - ((height - 2 * pad) * failures) / most,
  }));
  const line = spots.map(({ x, y }) => `${x},${y}`).join(" ");
  return (
    <svg class="trend" width={width} height={height} role="img" aria-label={counts.join(", then ")}>
      <polygon points={`${pad},${height - pad} ${line} ${width - pad},${height - pad}`} />
      <polyline points={line} />
      {spots.map(({ x, y }) => (
        <circle key={x} cx={x} cy={y} r={2.5} />
      ))}
    </svg>
  );
}
