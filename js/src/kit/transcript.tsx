// The parts of a case beyond its question and response. See probewidgets/views/transcripts.py.
import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { WordDiff } from "./diff";
import { count } from "./format";
import { answerSpans, evidenceSpans, Marked, referenceSpans } from "./marked";
import { Badge } from "./marks";
import type { Call, Case, Note, Picture, Turn } from "./types";

const PREVIEW = 200;

export function notesOn(item: Case, part: Note["part"], at?: number): Note[] {
  return (item.notes ?? []).filter((note) => note.part === part && (at ?? note.at) === note.at);
}

export const quotesOf = (notes: Note[]) => notes.map((note) => note.quote);

/** A part of a case, with the remarks that a method made on it. */
export function Noted({ notes, children }: { notes: Note[]; children: ComponentChildren }) {
  if (!notes[0]) return children;
  return (
    <div class={`noted tone-${notes[0].tone}`}>
      {notes.map(({ label, tone, expected, actual }) => (
        <div key={label}>
          <Badge tone={tone}>{label}</Badge>
          {(expected != null || actual != null) && (
            <pre class="text">
              <span class="muted">
                <del>expected</del> <ins>given</ins>:{" "}
              </span>
              <WordDiff before={expected ?? ""} after={actual ?? ""} />
            </pre>
          )}
        </div>
      ))}
      {children}
    </div>
  );
}

/** One line that opens to the rest. */
export function Fold(props: {
  label: ComponentChildren;
  preview?: string;
  open?: boolean;
  children: ComponentChildren;
}) {
  return (
    <details class="fold" open={props.open}>
      <summary>
        <span class="label">{props.label}</span>
        <span class="clip muted preview">{props.preview?.slice(0, PREVIEW)}</span>
      </summary>
      {props.children}
    </details>
  );
}

function Thumbnail({ picture }: { picture: Picture }) {
  const [large, setLarge] = useState(false);
  // Only a picture that is in the page may be drawn: any other address would be fetched.
  if (!picture.thumbnail?.startsWith("data:image/")) {
    return <span class="small muted text">{picture.text}</span>;
  }
  return (
    <button type="button" aria-pressed={large} title="Enlarge" onClick={() => setLarge(!large)}>
      <img src={picture.thumbnail} alt="Given with this case" />
    </button>
  );
}

export function Pictures({ images }: { images?: Picture[] }) {
  if (!images) return null;
  return (
    <div class="pictures row">
      {[...images.entries()].map(([at, picture]) => (
        <Thumbnail key={at} picture={picture} />
      ))}
    </div>
  );
}

/** JSON with a line for each value. Only white space changes, so long numbers keep their digits. */
export function indented(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const line = () => `\n${"  ".repeat(Math.min(depth, 12))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") {
      depth++;
      return token + line();
    }
    if (token === "}" || token === "]") {
      depth--;
      return line() + token;
    }
    return token === "," ? token + line() : token === ":" ? ": " : token.trim();
  });
}

function Code({ text, notes = [] }: { text: string; notes?: Note[] }) {
  const spans = evidenceSpans(text, quotesOf(notes));
  return (
    <pre class="text">{spans.length ? <Marked text={text} spans={spans} /> : indented(text)}</pre>
  );
}

function CallLine({ call, notes = [] }: { call: Call; notes?: Note[] }) {
  const quoted = evidenceSpans(call.arguments, quotesOf(notes)).length > 0;
  return (
    <Fold label={<code>{call.name}</code>} preview={call.arguments} open={quoted}>
      <Code text={call.arguments} notes={notes} />
    </Fold>
  );
}

function TurnBody(props: { turn: Turn; notes: Note[]; tool?: string; answerOf?: Case }) {
  const { turn, notes, answerOf } = props;
  const { role, text = "" } = turn;
  const spans = [
    ...evidenceSpans(text, [...quotesOf(notes), ...(answerOf?.marks ?? [])]),
    ...answerSpans(text, answerOf?.extracted),
  ];
  const words = (
    <div class="text">
      <Marked text={text} spans={spans} />
    </div>
  );
  const isPrompt = (role === "system" || role === "developer") && text.length > PREVIEW;
  return (
    <>
      <Pictures images={turn.images} />
      {role === "tool" ? (
        <Fold label={props.tool} preview={text || "(empty)"} open={notes.length > 0}>
          <Code text={text} notes={notes} />
        </Fold>
      ) : isPrompt ? (
        <Fold label={count(text.length, "character")} preview={text} open={notes.length > 0}>
          {words}
        </Fold>
      ) : (
        text && words
      )}
      {[...(turn.calls ?? []).entries()].map(([at, call]) => (
        <CallLine key={at} call={call} notes={notes} />
      ))}
    </>
  );
}

/** Turns of the input or of the trace. Steps are numbered from 1. */
function Turns(props: { item: Case; turns: Turn[]; part: "message" | "step" }) {
  const { item, turns, part } = props;
  const final = part === "step" && turns.findLast((turn) => turn.role === "assistant" && turn.text);
  let calls: Call[] = [];
  return (
    <ol class="turns">
      {turns.map((turn, index) => {
        const notes = notesOn(item, part, turn.at);
        const skipped = turn.at - (turns[index - 1]?.at ?? turn.at) - 1;
        calls = turn.calls ?? calls;
        // A result is named only when it could belong to more than one call.
        const tool =
          calls.length === 1
            ? undefined
            : (turn.name ?? calls.find(({ id }) => id === turn.answers)?.name);
        const speaker =
          turn.role === "tool" ? "result" : turn.calls && !turn.text ? "calls" : turn.role;
        return (
          <Fragment key={turn.at}>
            {skipped > 0 && <li class="small muted">{count(skipped, "turn")} left out</li>}
            <li class="turn" data-role={speaker}>
              <span class="speaker clip small muted">
                {part === "step" && <span class="num">{turn.at + 1} </span>}
                {speaker}
              </span>
              <div>
                <Noted notes={notes}>
                  <TurnBody
                    {...{ turn, notes, tool }}
                    answerOf={turn === final ? item : undefined}
                  />
                </Noted>
              </div>
            </li>
          </Fragment>
        );
      })}
    </ol>
  );
}

/** Those that hold the reference start open, and so does a lone passage. */
export function Passages({ item }: { item: Case }) {
  const passages = (item.passages ?? []).map(({ at, text }) => ({
    at,
    text,
    notes: notesOn(item, "passage", at),
    hits: referenceSpans(text, item.reference),
  }));
  const more = (item.passage_count ?? 0) - passages.length;
  const first = passages.find(({ hits }) => hits.length);
  return (
    <>
      {passages.map(({ at, text, notes, hits }) => (
        <Noted key={at} notes={notes}>
          <Fold
            label={
              <>
                <span class="num">{at + 1}</span>{" "}
                {hits.length > 0 && <Badge tone="good">has the reference</Badge>}
              </>
            }
            preview={text}
            open={notes.length > 0 || at === first?.at || passages.length === 1}
          >
            <div class="text">
              <Marked text={text} spans={[...evidenceSpans(text, quotesOf(notes)), ...hits]} />
            </div>
          </Fold>
        </Noted>
      ))}
      {more > 0 && <div class="small muted">{count(more, "more passage")} left out</div>}
      {item.reference && !first && more <= 0 && (
        <div class="small muted">No passage has the reference word for word.</div>
      )}
    </>
  );
}

export function Tools({ item }: { item: Case }) {
  const tools = item.tools ?? [];
  const total = item.tool_count ?? tools.length;
  return (
    <Fold
      label={count(total, "tool") + (total > tools.length ? `, the first ${tools.length}` : "")}
      preview={tools.map(([name]) => name).join(", ")}
      open={notesOn(item, "tool").length > 0}
    >
      {[...tools.entries()].map(([at, [name, about, parameters]]) => {
        const notes = notesOn(item, "tool", at);
        return (
          <Noted key={at} notes={notes}>
            <Fold label={<code>{name}</code>} preview={about} open={notes.length > 0}>
              <div class="text">
                <Marked text={about} spans={evidenceSpans(about, quotesOf(notes))} />
              </div>
              <Code text={parameters} notes={notes} />
            </Fold>
          </Noted>
        );
      })}
    </Fold>
  );
}

export function ExpectedCalls({ item }: { item: Case }) {
  const calls = item.reference_calls ?? [];
  if (!calls.length) return <i>no tool call</i>;
  return [...calls.entries()].map(([at, call]) => (
    <Noted key={at} notes={notesOn(item, "expected", at)}>
      <CallLine call={call} notes={notesOn(item, "expected", at)} />
    </Noted>
  ));
}

/** Turns in a box of their own, which opens at the first one with a note. */
export function TurnBox(props: { item: Case; turns: Turn[]; part: "message" | "step" }) {
  const box = useRef<HTMLElement>(null);
  useEffect(() => {
    const noted = box.current?.querySelector<HTMLElement>(".noted");
    // Without a note, the turns just before the question matter most.
    const rest = props.part === "message" ? box.current?.scrollHeight : 0;
    if (box.current) box.current.scrollTop = noted ? noted.offsetTop - 120 : (rest ?? 0);
  }, [props.item.id]);
  return (
    <section
      ref={box}
      class={props.turns.length > 4 ? "trace long" : "trace"}
      aria-label={props.part === "step" ? "Trace" : "Other turns"}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a box that scrolls needs the keyboard.
      tabIndex={0}
    >
      <Turns {...props} />
    </section>
  );
}

/** Such as `12 steps, 3 tool calls`. */
export function traceSize(trace: Turn[]): string {
  const calls = trace.flatMap((turn) => turn.calls ?? []).length;
  return `${count((trace.at(-1)?.at ?? 0) + 1, "step")}, ${count(calls, "tool call")}`;
}

export function Trace({ item }: { item: Case }) {
  const turns = item.trace ?? [];
  return (
    <>
      {turns.length > 2 && <div class="small muted">{traceSize(turns)}</div>}
      <TurnBox item={item} turns={turns} part="step" />
    </>
  );
}
