import { useMemo, useState } from "preact/hooks";
import { useWidth } from "../kit";
import { useBoard } from "./board";
import { encloses, fit, type Point } from "./geometry";

const dots = (points: { at: Point }[]) =>
  points.map(({ at: [x, y] }) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join("");

/** Every failure as a dot. A click picks one, a lasso many, and a label leads to its card. */
export function FailureMap(props: { lit?: string; onMode: (mode: string) => void }) {
  const { data, failures, picked, pick, cases, colourOf } = useBoard();
  const [box, width] = useWidth();
  const [lasso, setLasso] = useState<Point[]>();
  const [hint, setHint] = useState("");
  const { points, scale, height, groups } = useMemo(() => {
    const fitted = fit(failures, width, 230);
    const groups = [...new Set(fitted.points.map(({ failure }) => failure.mode))].map((mode) => {
      const own = fitted.points.filter(({ failure }) => failure.mode === mode);
      // A merged mode has several discs, so its label goes on a dot rather than at their mean.
      const sorted = own.toSorted((a, b) => a.at[0] - b.at[0]);
      const strip = sorted.slice(0.4 * own.length, 0.6 * own.length + 1);
      const [x = 0, y = 0] = strip.sort((a, b) => a.at[1] - b.at[1])[strip.length >> 1]?.at ?? [];
      // A label would cover one of a few dots, so it goes between them.
      const mean = (axis: 0 | 1) => own.reduce((sum, { at }) => sum + at[axis], 0) / own.length;
      const together = Math.hypot(mean(0) - x, mean(1) - y) < 2 * fitted.scale;
      const label = together ? { x: mean(0), y: mean(1) } : { x, y };
      return { mode, path: dots(own), ...label, size: own.length };
    });
    return { ...fitted, groups };
  }, [failures, width]);
  const chosen = useMemo(
    () => dots(points.filter(({ failure }) => picked.has(failure.key))),
    [points, picked],
  );
  const where = (event: PointerEvent): Point => {
    const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const near = ([x, y]: Point) =>
    points.find(({ at }) => Math.hypot(at[0] - x, at[1] - y) < Math.max(3, 0.9 * scale))?.failure;
  const nameOf = (id?: string) => data.modes.find((mode) => mode.id === id)?.name ?? "Unassigned";
  function move(event: PointerEvent) {
    if (lasso) return setLasso([...lasso, where(event)]);
    const failure = near(where(event));
    const question = failure && cases.get(failure.key)?.question;
    setHint(failure ? [nameOf(failure.mode), question].filter(Boolean).join(" — ") : "");
  }
  function finish(event: PointerEvent) {
    if (!lasso) return;
    const caught = points.filter(({ at }) => encloses(lasso, at)).map(({ failure }) => failure);
    const found = caught.length ? caught : [near(where(event)) ?? []].flat();
    pick([...(event.shiftKey ? picked : []), ...found.map(({ key }) => key)]);
    setLasso(undefined);
  }
  const size = Math.max(1.5, 1.35 * scale);
  return (
    <figure class="map" ref={box}>
      <svg
        role="img"
        aria-label="Map of the failures, by mode. The cards below list the same failures."
        width={width}
        height={height}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setLasso([where(event)]);
        }}
        onPointerMove={move}
        onPointerUp={finish}
        onPointerCancel={() => setLasso(undefined)}
        onPointerLeave={() => setHint("")}
      >
        <path d={chosen} stroke="var(--fg)" stroke-width={size + 3} />
        {groups.map(({ mode, path }) => (
          <path
            key={mode}
            d={path}
            data-mode={mode}
            stroke={colourOf(mode)}
            stroke-width={size}
            opacity={props.lit && props.lit !== mode ? 0.25 : mode ? 1 : 0.55}
          />
        ))}
        {lasso && <polygon class="lasso" points={lasso.join(" ")} />}
      </svg>
      {groups.map(
        ({ mode, x, y, size }) =>
          mode &&
          (size * scale * scale > 90 || mode === props.lit) && (
            <button
              key={mode}
              type="button"
              tabIndex={-1}
              title={nameOf(mode)}
              style={{ left: `${x}px`, top: `${y}px` }}
              onClick={() => props.onMode(mode)}
            >
              {mode}
            </button>
          ),
      )}
      <figcaption class="small muted clip">
        {hint ||
          "Each dot is a failure; grey ones are unassigned. Draw around dots to select them."}
      </figcaption>
    </figure>
  );
}
