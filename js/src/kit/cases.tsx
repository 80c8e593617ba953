// Lists of cases, which a kernel completes.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ActionButton, Tabs } from "./controls";
import { CaseDetail, Facts } from "./detail";
import { count } from "./format";
import { useFetched, useHost } from "./host";
import { Pager } from "./lists";
import { Empty, StatusBadge } from "./marks";
import { traceSize } from "./transcript";
import type { Case, Cases } from "./types";

/** Whether every word of a query occurs in one of some texts. */
export function hasWords(texts: (string | null | undefined)[], query: string): boolean {
  const wanted = query.toLowerCase().match(/\S+/g);
  if (!wanted) return true;
  const text = texts.join("\n").toLowerCase();
  return wanted.every((word) => text.includes(word));
}

/** As `with_words` in probewidgets/views/cases.py. */
export function matches(item: Case, query: string): boolean {
  if (!query) return true;
  const { id, question, response, feedback, reference = [], passages = [], trace = [] } = item;
  const calls = trace
    .flatMap((turn) => turn.calls ?? [])
    .flatMap((call) => [call.name, call.arguments]);
  const texts = [...passages, ...trace].map(({ text }) => text);
  return hasWords([id, question, response, feedback, ...reference, ...texts, ...calls], query);
}

const SHORT_ANSWER = 16;

/** The answer given, beside the right one when both are short. */
function outcome({ extracted = "", reference = [], status, trace = [] }: Case): string {
  if (trace.length > 2 && (!extracted || extracted.length > SHORT_ANSWER)) return traceSize(trace);
  const [right] = reference;
  const short = right && Math.max(right.length, extracted.length) <= SHORT_ANSWER;
  return status === "wrong" && extracted && short && extracted !== right
    ? `${extracted}, not ${right}`
    : extracted.slice(0, 60);
}

export const keyOf = ({ id, repeat = 0 }: Case) => `${repeat}:${id}`;

const PAGES_PER_FETCH = 3;

/**
 * Pages of cases that open in place. `total` also counts those left out for size. With a `query`
 * and a kernel, those can be read too.
 */
export function CaseList<Item extends Case>(props: {
  cases: Item[];
  total?: number;
  /** Arguments for the view's `cases` query, which also gets `start` and `count`. */
  query?: { words?: string; [name: string]: unknown };
  /** In place of `query`, for a view that knows the key of every case and asks for them by key. */
  keys?: unknown[];
  /** The view-model. When an edit changes it, the cases are fetched again. */
  data?: unknown;
  /** Some of the cases left out may not belong in this list. A search by words implies it. */
  uncertain?: boolean;
  label?: string;
  pageSize?: number;
  /** Start with the first case open. */
  opened?: boolean;
  /** Changes how each case is shown, whether it is held or fetched. */
  shape?: (item: Item) => Item;
  /** Shown under an open case. */
  actions?: (item: Item) => ComponentChildren;
}) {
  const { cases, query, keys, pageSize = 8 } = props;
  const { texts, kernel } = useHost();
  const [chosen, setOpen] = useState<string | null>();
  const [wanted, setPage] = useState(0);
  const missing = (props.total ?? 0) - cases.length;
  const block = PAGES_PER_FETCH * pageSize;
  const start = Math.floor(wanted / PAGES_PER_FETCH) * block;
  const fetching = missing > 0 && (query ?? keys) !== undefined && kernel === "ready";
  const request = keys
    ? { keys: keys.slice(start, start + block) }
    : { ...query, start, count: block };
  const fetched = useFetched<Cases<Item>>(fetching && request, props.data);
  const known = useRef(cases.length);
  if (fetched) known.current = fetched.total;
  const length = fetching ? (keys?.length ?? known.current) : cases.length;
  const at = Math.min(wanted, Math.max(0, Math.ceil(length / pageSize) - 1));
  // An edit can shorten the list, so that the wanted page is past its end.
  useEffect(() => setPage(at), [at]);
  const from = at * pageSize - (fetched ? start : 0);
  const rows = fetched?.rows ?? (fetching && start ? [] : cases);
  const page = rows.slice(from, from + pageSize).map((item) => props.shape?.(item) ?? item);
  const open = chosen === undefined && props.opened && page[0] ? keyOf(page[0]) : chosen;
  const leftOut = `${count(missing, "case")} left out for size`;
  const note = fetching
    ? !fetched && "Fetching…"
    : missing > 0 &&
      (props.uncertain || query?.words ? `${leftOut} could not be searched.` : `${leftOut}.`);
  const pager = <Pager page={at} size={pageSize} {...{ length, note }} onTurn={setPage} />;
  if (!length)
    return <Empty title={query?.words ? "No case matches" : "No cases to show"}>{note}</Empty>;
  const list = (
    <div class="stack">
      <ul class="cases" aria-label={props.label ?? "Cases"}>
        {page.map((item) => {
          const key = keyOf(item);
          const asked = item.question?.slice(0, 300) || item.id;
          return (
            <li key={key}>
              <button
                type="button"
                aria-expanded={open === key}
                onClick={() => setOpen(open === key ? null : key)}
              >
                <StatusBadge status={item.status} />
                <span class={open === key ? "sr-only" : "clip asked"}>{asked}</span>
                {open === key ? (
                  <Facts item={item} />
                ) : (
                  <span class="clip answered small muted num">{outcome(item)}</span>
                )}
              </button>
              {open === key && (
                <CaseDetail item={item} inList>
                  {props.actions?.(item)}
                </CaseDetail>
              )}
            </li>
          );
        })}
      </ul>
      {pager}
    </div>
  );
  if (texts) return list;
  return (
    <details class="no-print">
      <summary class="muted">Ids and verdicts ({count(props.total ?? cases.length)})</summary>
      {list}
    </details>
  );
}

interface Held<Item extends Case> {
  cases: Cases<Item>;
  /** What the view's `cases` query needs to give the rest of them. */
  query: Record<string, unknown>;
}

/** The cases that a view-model holds behind one figure. */
export function HeldCases<Item extends Case>({
  cases,
  ...rest
}: Held<Item> & Omit<Parameters<typeof CaseList<Item>>[0], "cases">) {
  return <CaseList cases={cases.rows} total={cases.total} data={cases} {...rest} />;
}

/** A tab for each list that has cases. */
export function CaseTabs({ lists }: { lists: Record<string, Held<Case>> }) {
  const [wanted, setTab] = useState<string>();
  const filled = Object.entries(lists).filter(([, { cases }]) => cases.total);
  const [name, list] = filled.find(([name]) => name === wanted) ?? filled[0] ?? [];
  if (!name || !list) return null;
  const tabs = filled.map(
    ([name, { cases }]) => [name, `${name} (${count(cases.total)})`] as const,
  );
  return (
    <div class="stack">
      <Tabs label="Which cases" tabs={tabs} value={name} onChange={setTab} />
      <HeldCases key={name} {...list} />
    </div>
  );
}

const VERDICTS = [
  ["Mark correct", 1],
  ["Mark wrong", 0],
  ["Leave unscored", null],
] as const;

/** Buttons that overrule an attempt's verdict, through the view's `overrule` action. */
export function Verdicts({ item }: { item: Case }) {
  return (
    <div class="row">
      {VERDICTS.map(([label, score]) => (
        <ActionButton
          key={label}
          action="overrule"
          args={{ id: item.id, repeat: item.repeat ?? 0, score }}
          aria-pressed={item.graded_by === "person" && (item.score ?? null) === score}
        >
          {label}
        </ActionButton>
      ))}
    </div>
  );
}
