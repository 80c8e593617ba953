import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import {
  Badge,
  Button,
  CaseDetail,
  count,
  keyOf,
  MadeBy,
  Notice,
  percent,
  Tabs,
  WithCode,
} from "../kit";
import { useBoard } from "./board";
import { Suspects } from "./checks";
import { Editor } from "./editor";
import { Boundaries, Glimpse, Pairs, Quotes } from "./evidence";
import { FailureList } from "./failures";
import type { Mode } from "./types";

const DRAGGED = "application/x-probewidgets-mode";
type Tab = "central" | "pairs" | "all" | "suggested";

const FIX_LEADS: Record<string, string> = { test: "What to do", experiment: "Fix" };
const BASES: Partial<Record<Mode["basis"], [label: string, meaning: string]>> = {
  definition: ["each member checked", "The helper checked each failure against the definition."],
  resemblance: ["only alike", "These failures resemble each other. No cause was checked."],
  experiment: ["proved by experiment", "Changing the input removed the failure, repeatedly."],
};

function Badges({ mode }: { mode: Mode }) {
  const urgent = mode.severity === "high" || mode.severity === "critical";
  const [basis, meaning] = (!mode.vague && BASES[mode.basis]) || [];
  const counted = (pairs: [string, number][]) => pairs.map(([name, n]) => `${name} ${count(n)}`);
  return (
    <div class="row small muted">
      {mode.dismissed && <Badge>dismissed</Badge>}
      {mode.severity && <Badge tone={urgent ? "bad" : "warn"}>{mode.severity} severity</Badge>}
      {mode.only_probing && <Badge tone="info">only probing found it</Badge>}
      {mode.vague && (
        <Badge title="Rules can prove no more. With a helper, study.failure_modes() can tell these failures apart.">
          cause unknown
        </Badge>
      )}
      {basis && <Badge title={meaning}>{basis}</Badge>}
      {mode.tags.map((tag) => (
        <span key={tag} class="tag">
          #{tag}
        </span>
      ))}
      {mode.size > 0 && (
        <span title="data: your cases. macro: probes of new ground. micro: small changes to a failure.">
          Found by: {counted(mode.origins).join(", ")}
        </span>
      )}
      {mode.labels.length > 0 && <span>· Labels: {counted(mode.labels).join(", ")}</span>}
    </div>
  );
}

function Details({ mode, tab, onTab }: { mode: Mode; tab: Tab; onTab: (tab: Tab) => void }) {
  const { membersOf, failures, cases } = useBoard();
  const members = membersOf(mode.id);
  const tabs: [Tab, string][] = [["central", "Central failures"]];
  if (mode.pairs.length) tabs.push(["pairs", "Beside the nearest pass"]);
  tabs.push(["all", `All ${count(mode.size)}`]);
  if (mode.suggested.length) tabs.push(["suggested", `Suggested ${count(mode.suggested.length)}`]);
  const shown = tabs.some(([each]) => each === tab) ? tab : "all";
  const suggested = mode.suggested.flatMap((at) => failures[at] ?? []);
  return (
    <div class="stack">
      <Tabs label={`Cases of ${mode.id}`} tabs={tabs} value={shown} onChange={onTab} />
      {shown === "central" &&
        members
          .slice(0, 3)
          .flatMap(({ key }) => cases.get(key) ?? [])
          .map((item) => <CaseDetail key={keyOf(item)} item={item} />)}
      {shown === "pairs" && <Pairs mode={mode} />}
      {shown === "all" && <FailureList failures={members} label={`Failures of ${mode.id}`} />}
      {shown === "suggested" && <FailureList failures={suggested} label="Suggested failures" />}
    </div>
  );
}

export function Card(props: {
  mode: Mode;
  chosen: boolean;
  onChoose: () => void;
  onHover: (mode?: string) => void;
  /** Shown under the title of a selected card. */
  children?: ComponentChildren;
}) {
  const { mode } = props;
  const { editable, edit, cases, membersOf, failures, colourOf } = useBoard();
  const [tab, setTab] = useState<Tab>();
  const [over, setOver] = useState(false);
  const dropping = {
    onDragOver(event: DragEvent) {
      if (!event.dataTransfer?.types.includes(DRAGGED)) return;
      event.preventDefault();
      setOver(true);
    },
    onDragLeave: () => setOver(false),
    onDrop(event: DragEvent) {
      const other = event.dataTransfer?.getData(DRAGGED);
      event.preventDefault();
      setOver(false);
      if (other && other !== mode.id) edit("merge", { into: mode.id, others: [other] });
    },
  };
  const dragging = {
    draggable: true,
    title: "Drag onto another card to merge",
    onDragStart: (event: DragEvent) => event.dataTransfer?.setData(DRAGGED, mode.id),
  };
  return (
    <article
      class={`card stack mode ${props.chosen || over ? "chosen" : ""}`}
      style={{ "--colour": colourOf(mode.id) }}
      aria-label={`Mode ${mode.id}`}
      onMouseEnter={() => props.onHover(mode.id)}
      onMouseLeave={() => props.onHover()}
      {...(editable && dropping)}
    >
      <header {...(editable && dragging)}>
        <label class="id num">
          <input
            type="checkbox"
            class="no-print"
            aria-label={`Select ${mode.id}`}
            checked={props.chosen}
            onChange={props.onChoose}
          />
          {mode.id}
        </label>
        <div>
          <h3>
            <WithCode text={mode.name} />
          </h3>{" "}
          <MadeBy maker={mode.named_by} />
        </div>
        <Button kind="quiet" class="num" onClick={() => setTab("all")}>
          {count(mode.size, "failure")} · {percent(mode.size / failures.length)}
        </Button>
      </header>
      {props.children}
      <Badges mode={mode} />
      <div class="body">
        <div class="stack">
          {mode.description && (
            <p>
              <WithCode text={mode.description} /> <MadeBy maker={mode.described_by} />
            </p>
          )}
          {mode.fix && (
            <p>
              <span class="muted">{FIX_LEADS[mode.basis] ?? "Suggested fix, untested"}: </span>
              {mode.fix}
            </p>
          )}
          <Boundaries mode={mode} onOpen={() => setTab(mode.pairs.length ? "pairs" : "all")} />
        </div>
        {mode.basis === "test" ? null : mode.quotes.length ? (
          <Quotes mode={mode} />
        ) : (
          <Glimpse item={cases.get(membersOf(mode.id)[0]?.key ?? "")} />
        )}
      </div>
      {mode.basis === "test" && !tab && <Suspects mode={mode} />}
      {mode.absorbed.length > 0 && (
        <p class="small muted">
          Includes {mode.absorbed.map(([id, name]) => (name ? `${id} “${name}”` : id)).join(", ")}
        </p>
      )}
      {mode.note_parts.map(({ text, author }, at) => (
        <p key={at} class="note text">
          {author && <b>{author}: </b>}
          {text}
        </p>
      ))}
      {mode.suggested.length > 0 && (
        <Notice>
          <span class="row">
            {count(mode.suggested.length, "new failure")} may belong here.
            <Button onClick={() => setTab("suggested")}>Review</Button>
            {editable && (
              <Button onClick={() => edit("accept", { mode: mode.id })}>Accept all</Button>
            )}
          </span>
        </Notice>
      )}
      <div class="spread no-print">
        <Button aria-expanded={!!tab} onClick={() => setTab(tab ? undefined : "central")}>
          {tab ? "Hide cases" : "Show cases"}
        </Button>
        {editable && <Editor mode={mode} />}
      </div>
      {tab && <Details mode={mode} tab={tab} onTab={setTab} />}
    </article>
  );
}
