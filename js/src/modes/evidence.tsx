import {
  answerSpans,
  Badge,
  type Case,
  CaseDetail,
  evidenceSpans,
  isDerived,
  keyOf,
  MadeBy,
  Marked,
  RateBar,
  type Tone,
  WordDiff,
} from "../kit";
import { useBoard } from "./board";
import type { Boundary, Mode } from "./types";

const OUTCOMES: Record<string, [Tone, string]> = {
  holds: ["good", "holds on fresh probes"],
  "does not hold": ["bad", "does not hold on fresh probes"],
  undecided: ["warn", "too few fresh probes to tell"],
  untested: ["warn", "untested: probes with no score could change it"],
};

const FITTED = "Its rule was fitted to these same cases, so the gap may be overstated.";
const CAVEATS: Record<Boundary["basis"], string> = {
  tested: "",
  yield:
    "A yield is among probes that were chosen to be hard, so it overstates how often the model fails.",
  sample: FITTED,
  "this way": FITTED,
};

function BoundaryRates({ row, onOpen }: { row: Boundary; onOpen: () => void }) {
  const [tone, verdict] = OUTCOMES[row.outcome ?? ""] ?? [];
  const verb = { yield: "Yield", "this way": "Fails this way" }[row.basis as string] ?? "Fails";
  return (
    <div class="boundary">
      <div class="row">
        <b>{row.rule ?? "Questions like its failures, against ones like the nearest passes"}</b>
        <Badge tone={tone} title={CAVEATS[row.basis]}>
          {verdict ?? "untested"}
        </Badge>
        {!!row.unscored && <span class="small muted">{row.unscored} with no score</span>}
      </div>
      <button type="button" class="rates" title="Show the cases" onClick={onOpen}>
        <span class="small muted">{verb} inside</span>
        <RateBar rate={row.inside} tone="bad" />
        <span class="small muted">outside</span>
        <RateBar rate={row.outside} tone="neutral" />
      </button>
    </div>
  );
}

export function Boundaries({ mode, onOpen }: { mode: Mode; onOpen: () => void }) {
  return (
    <>
      {mode.boundaries.map((row) => (
        <BoundaryRates key={`${row.basis} ${row.rule}`} row={row} onOpen={onOpen} />
      ))}
      {mode.boundary_words && (
        <p>
          <span class="muted">Boundary: </span>
          {mode.boundary_words} <MadeBy maker="model" />
        </p>
      )}
    </>
  );
}

/** Says once, above the cards, how untested boundaries are to be read. */
export function Caveats({ modes }: { modes: Mode[] }) {
  const { editable, data } = useBoard();
  const bases = new Set(modes.flatMap((mode) => mode.boundaries.map((row) => row.basis)));
  const basis = (["yield", "sample", "this way"] as const).find((each) => bases.has(each));
  if (!basis) return null;
  return (
    <p class="small muted">
      An “untested” boundary has not met fresh probes. {CAVEATS[basis]}{" "}
      {editable && data.callable && (
        <>
          <code>modes.confirm(budget=100)</code> tests the first five.
        </>
      )}
    </p>
  );
}

/** Where the central failures first go wrong. */
export function Quotes({ mode }: { mode: Mode }) {
  return (
    <ul class="quotes small" aria-label={`First wrong steps of ${mode.id}`}>
      {mode.quotes.map(({ id, quote }) => (
        <li key={`${id} ${quote}`}>
          <q>{quote}</q> {isDerived(id) || <span class="muted">{id}</span>}
        </li>
      ))}
    </ul>
  );
}

const EXCERPT = 130;

/**
 * A case in a few lines. A long response is cut around its evidence, or else its answer, or else
 * shows its end. An answer that this leaves out gets a line of its own.
 */
export function Glimpse({ item }: { item?: Case }) {
  if (!item?.question) return null;
  const flat = (text = "") => text.replace(/\s+/g, " ").trim();
  const [question, response, answer] = [
    flat(item.question),
    flat(item.response),
    flat(item.extracted),
  ];
  const [evidence] = evidenceSpans(response, [flat(item.marks?.[0])]);
  const [answered] = answerSpans(response, answer);
  const focus = evidence ?? answered;
  const lead = focus ? Math.max(0, (EXCERPT - (focus.end - focus.start)) / 2) : 0;
  const from = Math.floor(
    Math.max(0, Math.min(response.length - EXCERPT, focus ? focus.start - lead : Infinity)),
  );
  const shown = response.slice(from, from + EXCERPT);
  const showsAnswer = answered && answered.start >= from && answered.end <= from + EXCERPT;
  const spans = [evidence, showsAnswer ? answered : undefined].flatMap((span) =>
    span ? { ...span, start: span.start - from, end: span.end - from } : [],
  );
  return (
    <dl class="glimpse small">
      <dt>Question</dt>
      <dd>
        {question.length > 150
          ? `${question.slice(0, 75).replace(/ \S*$/, "")} … ${question.slice(-75).replace(/^\S* /, "")}`
          : question}
      </dd>
      {item.response !== undefined && (
        <>
          <dt>Response</dt>
          <dd>
            {from > 0 && "…"}
            {shown ? <Marked text={shown} spans={spans} /> : <i>nothing</i>}
            {from + EXCERPT < response.length && "…"}
          </dd>
        </>
      )}
      {answer && !showsAnswer && (
        <>
          <dt>Answer</dt>
          <dd class="clip">{answer}</dd>
        </>
      )}
      {item.reference && (
        <>
          <dt>Reference</dt>
          <dd class="clip">{item.reference.join(" or ")}</dd>
        </>
      )}
    </dl>
  );
}

export function Pairs({ mode }: { mode: Mode }) {
  return (
    <div class="stack">
      {mode.pairs.map(({ failure, pass }) => {
        const texts = { before: failure.question, after: pass.question };
        const diff = (side: "before" | "after") =>
          failure.question && <WordDiff {...texts} side={side} />;
        return (
          <div class="pair" key={keyOf(failure)}>
            <CaseDetail item={failure} question={diff("before")} />
            <CaseDetail item={pass} question={diff("after")} />
          </div>
        );
      })}
    </div>
  );
}
