import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { ActionButton } from "./controls";
import { Differences } from "./differences";
import { count } from "./format";
import { useFetched, useHost } from "./host";
import { Pager } from "./lists";
import { answerSpans, evidenceSpans, Marked } from "./marked";
import { Badge, Empty, MadeBy, StatusBadge } from "./marks";
import {
  ExpectedCalls,
  Fold,
  Noted,
  notesOn,
  Passages,
  Pictures,
  quotesOf,
  Tools,
  Trace,
  TurnBox,
  traceSize,
} from "./transcript";
import type { Case, Cases, Tone } from "./types";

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

/** The columns by which cases can be grouped: the user's own, and these two. */
export function columnsOf({ task, capability, extra }: Case): Record<string, string | undefined> {
  return { ...extra, task, capability };
}

const VERIFICATION_TONES: Record<string, Tone> = { verified: "good", disputed: "warn" };

/** An id that was derived from the case's text tells a reader nothing. */
export const isDerived = (id: string) => /^[a-z][0-9a-f]{12}$/.test(id);

/** Who gave a case's verdict, and where the case came from. */
function Facts({ item }: { item: Case }) {
  const { texts } = useHost();
  const partial = item.score != null && item.score > 0 && item.score < 1;
  return (
    <span class="row small muted">
      <MadeBy maker={item.graded_by} />
      {partial && <span>score {item.score?.toFixed(2)}</span>}
      {item.origin && item.origin !== "data" && (
        <Badge tone="info">
          {item.origin === "user" ? "own question" : `${item.origin} probe`}
        </Badge>
      )}
      {item.verification && (
        <Badge tone={VERIFICATION_TONES[item.verification]}>{item.verification}</Badge>
      )}
      {(!texts || !isDerived(item.id)) && (
        <span class="clip">
          case <code>{item.id}</code>
        </span>
      )}
      {!!item.repeat && <span>repeat {item.repeat}</span>}
    </span>
  );
}

function Question({ item, children }: { item: Case; children?: ComponentChildren }) {
  const { question = "" } = item;
  const notes = [...notesOn(item, "question"), ...notesOn(item, "message", item.question_at ?? 0)];
  return (
    <Noted notes={notes}>
      <Pictures images={item.images} />
      {children ?? <Marked text={question} spans={evidenceSpans(question, quotesOf(notes))} />}
    </Noted>
  );
}

function Response({ item }: { item: Case }) {
  const { response = "", marks, extracted } = item;
  const spans = [...evidenceSpans(response, marks), ...answerSpans(response, extracted)];
  return response ? <Marked text={response} spans={spans} /> : <i>empty</i>;
}

/** A case in full. `question` replaces the plain question, for instance by a diff. */
export function CaseDetail(props: {
  item: Case;
  question?: ComponentChildren;
  /** It is under a row of a list, which shows its verdict. */
  inList?: boolean;
  children?: ComponentChildren;
}) {
  const { item } = props;
  const { texts } = useHost();
  const folded = (label: string, body: ComponentChildren) => (
    <Fold label={<span class="muted">{label}</span>}>
      <div>{body}</div>
    </Fold>
  );
  const input = (side: number) => {
    const turns = item.messages?.filter(
      ({ at }) => Math.sign(at - (item.question_at ?? 0)) === side,
    );
    return turns?.[0] && <TurnBox item={item} turns={turns} part="message" />;
  };
  const lastSaid = item.trace?.findLast(({ role, text }) => role === "assistant" && text)?.text;
  const inTrace = item.trace && (lastSaid ?? "") === (item.response ?? "");
  const id = texts && isDerived(item.id) ? item.id : undefined;
  const extra = Object.entries({ id, ...columnsOf(item) }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}: ${value}`,
  );
  // Of an answer made of tool calls, the trace shows more than the extracted text.
  const isCalls = item.trace?.some(({ calls }) =>
    calls?.some(({ name }) => item.extracted?.startsWith(`${name}(`)),
  );
  const unmarked = item.extracted && !isCalls && !item.response?.includes(item.extracted);
  const fields: [string, ComponentChildren][] = [
    ["Before", input(-1)],
    ["Tools", item.tools && <Tools item={item} />],
    ["Passages", item.passages && <Passages item={item} />],
    [
      "Question",
      (props.question || item.question || item.images) && (
        <Question item={item}>{props.question}</Question>
      ),
    ],
    ["Then", input(1)],
    ["Compared", item.differences && <Differences blocks={item.differences} />],
    ["Reference", item.reference?.join("  or  ")],
    ["Expected", item.reference_calls && <ExpectedCalls item={item} />],
    ["Reasoning", item.reasoning && folded("Show the reasoning", item.reasoning)],
    ["Trace", item.trace && <Trace item={item} />],
    ["Response", item.response !== undefined && !inTrace && <Response item={item} />],
    ["Extracted", unmarked && item.extracted],
    ["Reason", item.feedback],
    ["Evidence", item.evidence],
    ["Columns", extra.length > 0 && folded(count(extra.length, "other value"), extra.join("\n"))],
  ];
  return (
    <div class="case stack">
      {props.inList || (
        <div class="row">
          <StatusBadge status={item.status} />
          <Facts item={item} />
        </div>
      )}
      {texts || <div class="muted">Texts were left out of this report.</div>}
      <dl>
        {fields
          .filter(([, body]) => body)
          .map(([name, body]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd class="text">{body}</dd>
            </Fragment>
          ))}
      </dl>
      {props.children}
    </div>
  );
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
  /** The view-model. When an edit changes it, the cases are fetched again. */
  data?: unknown;
  /** Some of the cases left out may not belong in this list. A search by words implies it. */
  uncertain?: boolean;
  label?: string;
  pageSize?: number;
  /** Start with the first case open. */
  opened?: boolean;
  /** Shown under an open case. */
  actions?: (item: Item) => ComponentChildren;
}) {
  const { cases, query, pageSize = 8 } = props;
  const { texts, kernel } = useHost();
  const [chosen, setOpen] = useState<string | null>();
  const [wanted, setPage] = useState(0);
  const missing = (props.total ?? 0) - cases.length;
  const block = PAGES_PER_FETCH * pageSize;
  const start = Math.floor(wanted / PAGES_PER_FETCH) * block;
  const fetching = missing > 0 && query !== undefined && kernel === "ready";
  const fetched = useFetched<Cases<Item>>(
    fetching && { ...query, start, count: block },
    props.data,
  );
  const known = useRef(cases.length);
  if (fetched) known.current = fetched.total;
  const length = fetching ? known.current : cases.length;
  const at = Math.min(wanted, Math.max(0, Math.ceil(length / pageSize) - 1));
  // An edit can shorten the list, so that the wanted page is past its end.
  useEffect(() => setPage(at), [at]);
  const from = at * pageSize - (fetched ? start : 0);
  const page = (fetched?.rows ?? (fetching && start ? [] : cases)).slice(from, from + pageSize);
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
