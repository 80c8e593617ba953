import type { ComponentChildren } from "preact";
import { Opens } from "./controls";
import { count } from "./format";
import type { Fate, Maker, Status, Tone } from "./types";

const SHAPES: Record<Tone, string> = { good: "✓", bad: "✕", warn: "▲", neutral: "○", info: "◆" };

export const STATUS_TONES: Record<Status, Tone> = {
  correct: "good",
  wrong: "bad",
  truncated: "warn",
  refused: "warn",
  unanswered: "warn",
  unsure: "neutral",
  error: "neutral",
  unscored: "neutral",
};

export function Badge(props: { tone?: Tone; title?: string; children: ComponentChildren }) {
  const tone = props.tone ?? "neutral";
  return (
    <span class={`badge tone-${tone}`} title={props.title}>
      <span aria-hidden="true" data-shape={SHAPES[tone]} />
      {props.children}
    </span>
  );
}

export function StatusBadge({ status = "unscored" }: { status?: Status }) {
  return <Badge tone={STATUS_TONES[status]}>{status}</Badge>;
}

const FATE_TONES: Record<Fate, Tone> = {
  new: "bad",
  grown: "bad",
  persisting: "warn",
  moved: "warn",
  shrunk: "info",
  fixed: "good",
  untested: "neutral",
};

export function FateBadge({ fate }: { fate: Fate }) {
  return <Badge tone={FATE_TONES[fate]}>{fate}</Badge>;
}

const MAKERS: Record<Maker, string> = {
  rule: "by rule",
  model: "by a model",
  person: "by a person",
  source: "from the data",
};

/** Says what made a name, label or verdict. */
export function MadeBy({ maker }: { maker?: Maker | null }) {
  return maker ? <span class="made-by">{MAKERS[maker]}</span> : null;
}

/** A headline figure. With `opens`, it is a button. */
export function Stat(props: {
  label: string;
  opens?: { open: boolean; onClick: () => void };
  note?: ComponentChildren;
  children: ComponentChildren;
}) {
  const figure = <span class="figure num">{props.children}</span>;
  return (
    <div class="stat">
      <div class="small muted">{props.label}</div>
      {props.opens ? (
        <Opens {...props.opens} label={props.label}>
          {figure}
        </Opens>
      ) : (
        figure
      )}
      {props.note && <div class="small muted">{props.note}</div>}
    </div>
  );
}

export function Progress(props: { done: number; total: number; label: string }) {
  return (
    <span class="row small muted">
      <progress aria-label={props.label} value={props.done} max={Math.max(1, props.total)} />
      <span class="num">
        {props.label}: {count(props.done)} of {count(props.total)}
      </span>
    </span>
  );
}

/** An empty state. Its children say what to do next. */
export function Empty(props: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <b>{props.title}</b>
      <div class="muted">{props.children}</div>
    </div>
  );
}

export function Notice(props: { tone?: Tone; children: ComponentChildren }) {
  const tone = props.tone ?? "info";
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <span aria-hidden="true" data-shape={SHAPES[tone]} />
      <div>{props.children}</div>
    </div>
  );
}
