import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button, count } from "../kit";
import type { Explorer } from "./explore";
import { layOut } from "./layout";
import type { Data, Node, Tree } from "./model";
import { INKS } from "./paint";
import { Stage } from "./stage";

const KEYS =
  "Arrows move between nodes, N and P between failures. Space selects, Enter collapses, " +
  "+ and − zoom, and Escape goes back to all branches.";

function describe(node: Node, data: Data): string {
  const tally = `${count(node.failures)} of ${count(node.scored)} failed`;
  if (!node.outcome) return `${node.name}: ${tally}`;
  const question = data.cases[node.place]?.question?.slice(0, 160) ?? "";
  return `${node.kind}, ${node.outcome}. ${question}`;
}

export function Picture({ data, tree, explorer }: { data: Data; tree: Tree; explorer: Explorer }) {
  const { focus, selected, collapsed } = explorer;
  const canvas = useRef<HTMLCanvasElement>(null);
  const swatches = useRef<HTMLDivElement>(null);
  const stage = useRef<Stage | undefined>(undefined);
  const [tip, setTip] = useState<{ text: string; x: number; y: number }>();
  const layout = useMemo(() => layOut(tree, collapsed), [tree, collapsed]);

  useLayoutEffect(() => {
    if (!canvas.current || !swatches.current) return;
    const made = new Stage(canvas.current, swatches.current);
    const observer = new ResizeObserver(made.redraw);
    observer.observe(canvas.current);
    stage.current = made;
    return () => {
      observer.disconnect();
      made.close();
    };
  }, []);
  useLayoutEffect(() => {
    const [live, marked] = [data.state !== "done", focus.parent && focus];
    stage.current?.show({ layout, moment: tree.moment, live, focus: marked, selected, collapsed });
  }, [layout, tree, data.state, focus, selected, collapsed]);
  useEffect(() => stage.current?.reveal(focus.place), [focus.place]);

  const under = (event: MouseEvent) => stage.current?.nodeAt(event.offsetX, event.offsetY);
  const zoom = (factor?: number) => () => stage.current?.zoomBy(factor);

  function click(event: MouseEvent) {
    if (!stage.current?.camera.dragged) explorer.pick(under(event) ?? tree.root, event.shiftKey);
  }

  function hover(event: MouseEvent) {
    const node = event.buttons ? undefined : under(event);
    setTip(node && { text: describe(node, data), x: event.offsetX, y: event.offsetY });
  }

  function press(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = explorer.lead(event.key.length > 1 ? event.key : event.key.toLowerCase());
    const commands: Record<string, () => void> = {
      " ": () => explorer.pick(focus, true),
      Enter: () => explorer.fold(focus),
      Escape: () => explorer.pick(tree.root),
      "+": zoom(1.6),
      "=": zoom(1.6),
      "-": zoom(1 / 1.6),
      "0": zoom(),
    };
    const command = next ? () => explorer.look(next) : commands[event.key];
    if (!command) return;
    event.preventDefault();
    command();
  }

  return (
    <div class="picture">
      {/* biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: it handles its own keys. */}
      <canvas
        ref={canvas}
        role="application"
        tabIndex={0}
        aria-label={`Search tree of ${count(tree.probes.length, "probe")}. ${KEYS}`}
        style={{ cursor: tip ? "pointer" : "grab" }}
        onClick={click}
        onDblClick={(event) => explorer.fold(under(event) ?? tree.root)}
        onMouseMove={hover}
        onMouseLeave={() => setTip(undefined)}
        onKeyDown={press}
      />
      {/* The swatches fade when the theme changes, and the end of that fade asks for a redraw. */}
      <div class="swatches" ref={swatches} onTransitionEnd={() => stage.current?.redraw()}>
        {INKS.map((ink) => (
          <i key={ink} style={{ color: `var(--${ink})` }} />
        ))}
      </div>
      {tip && (
        <div class="tip small" style={{ "--x": `${tip.x}px`, top: `${tip.y + 16}px` }}>
          {tip.text}
        </div>
      )}
      <div class="zoom no-print">
        <Button aria-label="Zoom in" title="Zoom in (Ctrl and wheel)" onClick={zoom(1.6)}>
          +
        </Button>
        <Button aria-label="Zoom out" onClick={zoom(1 / 1.6)}>
          −
        </Button>
        <Button onClick={zoom()}>Fit</Button>
      </div>
      <div class="keys small">{KEYS}</div>
      <div class="sr-only" aria-live="polite">
        {focus.outcome ? describe(focus, data) : focus.name}
      </div>
      <div class="legend small muted">
        <span class="failed">failed</span>
        <span class="passed">passed</span>
        {data.counts.unscored > 0 && <span class="unscored">unscored</span>}
        {tree.root.awaited && <span class="waiting">waiting</span>}
        <span class="macro">macro: new ground</span>
        <span class="micro">micro: a small change</span>
      </div>
    </div>
  );
}
