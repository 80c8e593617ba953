// Figures with their 95% intervals, as a point on a band.
import type { ComponentChildren } from "preact";
import { count, intervalText, percent } from "./format";
import type { Difference, Rate, Tone } from "./types";

function IntervalBar(props: {
  tone: Tone;
  figure: string;
  /** The values at the two ends of the track. */
  ends: [number, number];
  interval: Difference;
  baseline?: number | null;
  children: ComponentChildren;
}) {
  const [from, to] = props.ends;
  const { value, low, high } = props.interval;
  const at = (number: number) => 100 * Math.min(1, Math.max(0, (number - from) / (to - from)));
  const left = (number: number) => ({ left: `${at(number)}%` });
  return (
    <span class={`rate tone-${props.tone}`}>
      <b class="num">{props.figure}</b>
      <span class="track" aria-hidden="true">
        {props.baseline != null && <i class="baseline" style={left(props.baseline)} />}
        <i class="band" style={{ ...left(low), width: `${at(high) - at(low)}%` }} />
        <i class="point" style={left(value)} />
      </span>
      <span class="num small muted" title="95% interval, and the number of cases">
        {props.children}
      </span>
    </span>
  );
}

/** A rate with its denominator. `baseline` is marked for comparison. */
export function RateBar(props: {
  rate: Rate;
  baseline?: number | null;
  tone?: Tone;
  /** It rests on every case, so it has no interval to spell out. */
  exact?: boolean;
}) {
  const { rate, baseline, tone = "info" } = props;
  const { value } = rate;
  if (!rate.size || value === null) return <span class="muted">no scored cases</span>;
  return (
    <IntervalBar
      {...{ tone, baseline }}
      figure={percent(value)}
      ends={[0, 1]}
      interval={{ ...rate, value }}
    >
      {props.exact ? "all" : `${intervalText(rate)} of`} {count(rate.size)}
    </IntervalBar>
  );
}

/** A difference of shares, in percentage points and with its sign. */
export function points(difference: number, digits = 0): string {
  const size = Math.abs(100 * difference).toFixed(digits);
  return Number(size) ? `${difference < 0 ? "−" : "+"}${size}` : size;
}

export function isBeyondChance({ low, high }: Difference): boolean {
  return low > 0 || high < 0;
}

/** A paired difference, on a track that goes `reach` to either side of no change. */
export function DifferenceBar({ difference, reach }: { difference: Difference; reach: number }) {
  const { value, low, high, size } = difference;
  const tone = !isBeyondChance(difference) ? "neutral" : value < 0 ? "bad" : "good";
  return (
    <IntervalBar
      tone={tone}
      figure={points(value)}
      ends={[-reach, reach]}
      interval={difference}
      baseline={0}
    >
      {points(low)} to {points(high)} of {count(size)}
    </IntervalBar>
  );
}
