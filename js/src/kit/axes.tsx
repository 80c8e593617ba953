// The frame of a small line chart.

import { count } from "./format";

export interface Scale {
  (value: number): number;
  ticks: number[];
}

/** Maps [low, high] onto [from, to], with about `wanted` round ticks. */
export function scale(
  [low, high]: [number, number],
  [from, to]: [number, number],
  wanted: number,
  finest: number,
): Scale {
  const span = high - low || 1;
  const rough = Math.max(span / wanted, finest);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((multiple) => multiple * unit >= rough) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  const ticks = Array.from({ length }, (_, index) => (first + index) * step);
  return Object.assign((value: number) => from + ((value - low) / span) * (to - from), { ticks });
}

/** An SVG path through some points. */
export function line(points: (readonly [number, number])[]): string {
  return points.map(([x, y], at) => `${at ? "L" : "M"}${x.toFixed(1)},${y.toFixed(1)}`).join("");
}

export function Axes(props: {
  x: Scale;
  y: Scale;
  box: { left: number; right: number; bottom: number };
  xTitle: string;
  yText: (value: number) => string;
}) {
  const { x, y } = props;
  const { left, right, bottom } = props.box;
  return (
    <g fill="var(--muted)">
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0,${y(tick)})`}>
          <line x1={left} x2={right} stroke="var(--line)" />
          <text x={left - 6} dy="0.32em" text-anchor="end">
            {props.yText(tick)}
          </text>
        </g>
      ))}
      {x.ticks.map((tick) => (
        <text key={tick} x={x(tick)} y={bottom + 15} text-anchor="middle">
          {count(tick)}
        </text>
      ))}
      <text x={(left + right) / 2} y={bottom + 30} text-anchor="middle">
        {props.xTitle}
      </text>
    </g>
  );
}
