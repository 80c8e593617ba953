// One case in full.
import { type ComponentChildren, Fragment } from "preact";
import { Differences } from "./differences";
import { count } from "./format";
import { useHost } from "./host";
import { answerSpans, evidenceSpans, Marked } from "./marked";
import { Badge, MadeBy, StatusBadge } from "./marks";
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
} from "./transcript";
import type { Case, Tone } from "./types";

/** The columns by which cases can be grouped: the user's own, and these two. */
export function columnsOf({ task, capability, extra }: Case): Record<string, string | undefined> {
  return { ...extra, task, capability };
}

const VERIFICATION_TONES: Record<string, Tone> = { verified: "good", disputed: "warn" };

/** An id that was derived from the case's text tells a reader nothing, so it is only a tooltip. */
export const isDerived = (id: string) => /^[pq][0-9a-f]{14}$/.test(id);

/** Who gave a case's verdict, and where the case came from. */
export function Facts({ item }: { item: Case }) {
  const { texts } = useHost();
  const partial = item.score != null && item.score > 0 && item.score < 1;
  return (
    <span class="row facts small muted" title={`Case ${item.id}`}>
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

export function ResponseText({ item }: { item: Case }) {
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
  const extra = Object.entries(columnsOf(item)).flatMap(([name, value]) =>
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
    ["Response", item.response !== undefined && !inTrace && <ResponseText item={item} />],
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
