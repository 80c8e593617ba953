import { categorical, count, diverging, percent } from "../kit";
import type { Line } from "./lines";
import type { Crossing } from "./types";

/** A line of the chart, and perhaps one value of the crossed column. */
export interface Choice {
  key: string;
  value?: number;
}

interface Props {
  lines: Line[];
  rows: number[];
  crossing?: Crossing;
  choice?: Choice;
  onChoose: (choice: Choice) => void;
}

function tally(rows: number[], crossing?: Crossing): number[] {
  const counts = (crossing?.values ?? []).map(() => 0);
  for (const row of crossing ? rows : []) {
    const code = crossing?.codes[row] ?? 0;
    counts[code] = (counts[code] ?? 0) + 1;
  }
  return counts;
}

export function Chart({ lines, rows, crossing, choice, onChoose }: Props) {
  const totals = tally(rows, crossing);
  const longest = Math.max(...lines.map((line) => line.rows.length));
  const pressed = (key: string, value?: number) => choice?.key === key && choice.value === value;
  const bar = (line: Line) => (
    <td class="bar" aria-hidden="true" onClick={() => onChoose({ key: line.key })}>
      <i
        style={{
          width: `${(100 * line.rows.length) / longest}%`,
          background: line.colour === undefined ? "var(--line)" : categorical(line.colour),
        }}
      />
    </td>
  );
  const cell = (line: Line, size: number, value: number) => {
    const share = size / (totals[value] || 1);
    const name = crossing?.values[value];
    return (
      <td key={value} class="cell">
        {size > 0 && (
          <button
            type="button"
            aria-pressed={pressed(line.key, value)}
            aria-label={`${percent(share)}: ${line.name}, ${count(size, "failure")} with ${name}`}
            title={`${count(size)} of ${count(totals[value] ?? 0, "failure")} with ${name}`}
            style={{ background: diverging(line.kind === "rest" ? 0 : -Math.sqrt(share)) }}
            onClick={() => onChoose({ key: line.key, value })}
          >
            {percent(share)}
          </button>
        )}
      </td>
    );
  };
  return (
    <table class={crossing ? "chart crossed" : "chart"} aria-label="Failures by label">
      <thead>
        <tr>
          <th scope="col">Label</th>
          <th scope="col" class="num">
            Failures
          </th>
          <th scope="col" class="num">
            Share
          </th>
          {crossing?.values.map((name, value) => (
            <th key={value} scope="col" class="cell" title={name}>
              <div class="value">{name.replaceAll("_", "_\u200b")}</div>
              <div class="num">of {count(totals[value] ?? 0)}</div>
            </th>
          )) ?? <td class="bar" aria-hidden="true" />}
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => (
          <tr key={line.key} class={pressed(line.key) ? `${line.kind} chosen` : line.kind}>
            <th scope="row">
              <button
                type="button"
                title={line.meaning}
                aria-pressed={pressed(line.key)}
                onClick={() => onChoose({ key: line.key })}
              >
                {line.name}
              </button>
            </th>
            <td class="num">
              <button type="button" tabIndex={-1} onClick={() => onChoose({ key: line.key })}>
                {count(line.rows.length)}
              </button>
            </td>
            <td class="num muted">{percent(line.rows.length / rows.length)}</td>
            {crossing
              ? tally(line.rows, crossing).map((size, value) => cell(line, size, value))
              : bar(line)}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
