// Distinct failures against budget. The slider beneath is its axis, and replays the tree's growth.
import { useEffect, useState } from "preact/hooks";
import { Button, count, line, useWidth } from "../kit";
import type { Node, Tree } from "./model";

const [HEIGHT, TOP, INSET, POINTS] = [74, 6, 8, 160];
const [TICK_MS, TICKS] = [50, 140];

type Point = { spent: number; macro: number; all: number };

/** Running totals, thinned to what the chart can show. No question is asked twice. */
function totals(probes: Node[]): Point[] {
  const points = [{ spent: 0, macro: 0, all: 0 }];
  const stride = Math.ceil(probes.length / POINTS);
  let [macro, all] = [0, 0];
  probes.forEach(({ outcome, kind }, index) => {
    all += Number(outcome === "failed");
    macro += Number(outcome === "failed" && kind === "macro");
    const spent = index + 1;
    if (spent % stride === 0 || spent === probes.length) points.push({ spent, macro, all });
  });
  return points;
}

export function Growth(props: {
  tree: Tree;
  budget: number;
  /** Undefined follows the search to its end. */
  onMoment: (moment: number | undefined) => void;
}) {
  const { probes } = props.tree;
  const [box, width] = useWidth();
  const [playing, setPlaying] = useState(false);
  const moment = Math.min(props.tree.moment, probes.length);
  const goTo = (next: number) => props.onMoment(next < probes.length ? next : undefined);
  useEffect(() => {
    if (!playing) return;
    if (moment >= probes.length) return setPlaying(false);
    const timer = setTimeout(() => goTo(moment + Math.ceil(probes.length / TICKS)), TICK_MS);
    return () => clearTimeout(timer);
  }, [playing, moment]);

  const answered = probes.slice(0, moment).filter(({ outcome }) => outcome !== "waiting");
  const [whole, shown] = [totals(moment < probes.length ? probes : answered), totals(answered)];
  const now = shown.at(-1) as Point;
  const span = Math.max(1, props.budget);
  const most = Math.max(1, whole.at(-1)?.all ?? 0);
  const x = (spent: number) => INSET + (spent / span) * (width - 2 * INSET);
  const y = (failures: number) => HEIGHT - (failures / most) * (HEIGHT - TOP);
  const curve = (points: Point[], key: "macro" | "all") =>
    line(points.map((point) => [x(point.spent), y(point[key])]));
  const area = (key: "macro" | "all") => `${curve(shown, key)}V${HEIGHT}Z`;
  const caption = `${count(now.all, "distinct failure")} after ${count(now.spent, "answer")}`;

  function play() {
    if (!playing && moment >= probes.length) goTo(0);
    setPlaying(!playing);
  }

  return (
    <div class="growth">
      <Button class="no-print" onClick={play}>
        {playing ? "Hold" : "Replay"}
      </Button>
      <div ref={box}>
        <div class="caption small">
          <b>{caption}</b>
          <div class="legend muted">
            <span class="by-micro">{count(now.all - now.macro)} by micro</span>
            <span class="by-macro">{count(now.macro)} by macro</span>
          </div>
        </div>
        <svg height={HEIGHT} width="100%" role="img" aria-label={`Chart: ${caption}`}>
          <path class="later" d={curve(whole, "all")} />
          <path class="area" d={area("all")} />
          <path class="area" d={area("macro")} />
          <path class="curve" d={curve(shown, "all")} />
          <path class="axis" d={`M${x(0)},${HEIGHT - 0.5}H${x(span)}`} />
        </svg>
        <div class="scale small muted num">
          <input
            type="range"
            class="no-print"
            aria-label="Replay the growth"
            aria-valuetext={caption}
            max={probes.length}
            value={moment}
            style={{ width: `${x(probes.length) + INSET}px` }}
            onInput={(event) => goTo(event.currentTarget.valueAsNumber)}
          />
          <div class="spread">
            <span>0</span>
            <span>budget {count(props.budget)}</span>
          </div>
        </div>
      </div>
    </div>
  );
}
