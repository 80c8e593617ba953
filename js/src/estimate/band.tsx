import {
  Axes,
  count,
  intervalText,
  line,
  percent,
  type Scale,
  scale,
  useWidth,
  withShortNames,
} from "../kit";
import type { Data, Earlier, Point } from "./types";

const HEIGHT = 270;
const TOP = 20;
const LABEL_HEIGHT = 13;
const NAME_LENGTH = 22;

/** The models whose names fit: first the best and the worst, then those nearest the estimate. */
export function labelled(models: Earlier[], y: (value: number) => number, near: number) {
  const distance = (model: Earlier) => Math.abs(model.rate.value - near);
  const byNearness = models.toSorted((a, b) => distance(a) - distance(b));
  const kept: Earlier[] = [];
  for (const model of [...models.slice(0, 1), ...models.slice(-1), ...byNearness]) {
    const clear = (other: Earlier) =>
      Math.abs(y(other.rate.value) - y(model.rate.value)) >= LABEL_HEIGHT;
    if (kept.every(clear)) kept.push(model);
  }
  return kept;
}

function EarlierModels(props: { models: Earlier[]; y: Scale; left: number; near: number }) {
  const { models, y } = props;
  const ends = new Map(withShortNames(models.map(({ name }) => name)));
  const short = (name: string) =>
    name.length > NAME_LENGTH ? `${name.slice(0, 10)}…${name.slice(11 - NAME_LENGTH)}` : name;
  return (
    <g class="earlier" transform={`translate(${props.left},0)`}>
      <text y={9} font-weight={600}>
        Earlier models
      </text>
      {models.map(({ name, rate }) => (
        <line key={name} x2={12} y1={y(rate.value)} y2={y(rate.value)}>
          <title>{`${name}: ${percent(rate.value, 1)}`}</title>
        </line>
      ))}
      {labelled(models, y, props.near).map(({ name, rate }) => (
        <text key={name} x={17} y={y(rate.value)} dy="0.32em">
          <title>{`${name}: ${percent(rate.value, 1)}`}</title>
          {short(ends.get(name) ?? name)}
        </text>
      ))}
    </g>
  );
}

/** The estimate and its band against the number of cases. */
export function Band({ data, last }: { data: Data; last: Point }) {
  const [ref, width] = useWidth();
  const { trace } = data;
  // On a phone their names would take half of the chart. They also have a tab of their own.
  const earlier = width < 440 ? [] : data.earlier;
  const box = { left: 42, right: width - (earlier.length ? 185 : 16), bottom: HEIGHT - 36 };
  const shown = [
    ...trace.flatMap((point) => [point.low, point.high, ...point.random]),
    ...earlier.map((model) => model.rate.value),
  ];
  const low = Math.max(0, Math.min(...shown) - 0.02);
  const high = Math.min(1, Math.max(...shown) + 0.02);
  const reach = Math.max(last.size, (data.running && data.budget) || 0);
  const start = trace.length > 1 ? (trace[0]?.size ?? 0) : 0;
  const x = scale([start, reach], [box.left, box.right], (box.right - box.left) / 60, 1);
  const y = scale([low, high], [box.bottom, TOP], 9, 0.01);
  const curve = (of: (point: Point) => number) => trace.map((p) => [x(p.size), y(of(p))] as const);
  const outline = [...curve((p) => p.high), ...curve((p) => p.low).reverse()];
  const words = (p: Point) =>
    `${percent(p.value, 1)} (${intervalText(p)}) from ${count(p.size, "case")}`;
  return (
    <figure ref={ref} class="band-chart">
      <svg width={width} height={HEIGHT} role="img" aria-label={`The estimate is ${words(last)}`}>
        <Axes x={x} y={y} box={box} xTitle="Scored cases" yText={(value) => percent(value)} />
        <path class="area" d={`${line(outline)}Z`} />
        <path
          class="random"
          d={line(curve((p) => p.random[0])) + line(curve((p) => p.random[1]))}
        />
        <path class="value" d={line(curve((p) => p.value))} />
        <line
          class="value"
          x1={x(last.size)}
          x2={x(last.size)}
          y1={y(last.low)}
          y2={y(last.high)}
        />
        {trace.map((point) => (
          <circle
            key={point.size}
            cx={x(point.size)}
            cy={y(point.value)}
            r={point === last ? 4 : 2}
          >
            <title>{words(point)}</title>
          </circle>
        ))}
        {earlier.length > 0 && (
          <EarlierModels models={earlier} y={y} left={box.right + 12} near={last.value} />
        )}
      </svg>
      <figcaption class="row small muted">
        <span class="row">
          <i class="key area" /> Estimate and 95% interval
        </span>
        <span class="row">
          <i class="key random" /> Interval of a random sample of that size
        </span>
      </figcaption>
    </figure>
  );
}
