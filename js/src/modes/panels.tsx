import { useState } from "preact/hooks";
import {
  ActionButton,
  Button,
  count,
  Empty,
  Notice,
  percent,
  Stat,
  Stopped,
  TextForm,
  Unsaved,
  useHost,
  useToggle,
} from "../kit";
import { useBoard } from "./board";
import { FailureList, MoveTo } from "./failures";

export function Figures() {
  const { data, failures, membersOf } = useBoard();
  const modes = data.modes.filter((mode) => mode.size && !mode.dismissed);
  const sizes = modes.map((mode) => mode.size).sort((a, b) => a - b);
  const loose = membersOf().length;
  const probed = modes.filter((mode) => mode.only_probing).length;
  const size = (place: number) => sizes.at(place) ?? 0;
  const median = (size((sizes.length - 1) >> 1) + size(sizes.length >> 1)) / 2;
  const [chosen, toggle] = useToggle<"Failures" | "Unassigned">();
  const opens = (name: "Failures" | "Unassigned") => ({
    open: name === chosen,
    onClick: () => toggle(name),
  });
  return (
    <>
      <div class="stats">
        <Stat
          label="Modes"
          note={
            sizes.length > 1 &&
            `sizes ${count(size(0))} to ${count(size(-1))}, median ${count(median)}`
          }
        >
          {count(modes.length)}
        </Stat>
        <Stat label="Failures" opens={opens("Failures")} note={`of ${data.model}`}>
          {count(failures.length)}
        </Stat>
        <Stat
          label="Unassigned"
          opens={loose ? opens("Unassigned") : undefined}
          note={count(loose, "failure")}
        >
          {percent(loose / failures.length)}
        </Stat>
        {probed > 0 && (
          <Stat label="Only probing found" note={`of ${count(modes.length, "mode")}`}>
            {count(probed)}
          </Stat>
        )}
      </div>
      {chosen && (
        <FailureList
          key={chosen}
          label={chosen}
          failures={chosen === "Failures" ? failures : membersOf()}
        />
      )}
    </>
  );
}

export function Notices() {
  const { data } = useBoard();
  const lapsed = data.history.filter(({ state }) => state !== "stands" && state !== "undone");
  return (
    <>
      <Stopped reason={data.stopped} />
      {!data.saved && <Unsaved />}
      {data.unseen > 0 && (
        <Notice>
          {count(data.unseen, "failure")} came after these modes were made. Run{" "}
          <code>study.failure_modes()</code> to place them.
        </Notice>
      )}
      {data.conflicts.map(({ number, text }) => (
        <Notice key={number} tone="warn">
          <span class="text">{text}</span>{" "}
          <ActionButton kind="quiet" action="undo" args={{ edit: number }}>
            Dismiss
          </ActionButton>
        </Notice>
      ))}
      {data.spending && <p class="small muted">{data.spending}</p>}
      {lapsed.map(({ number, text, state }) => (
        <Notice key={number} tone="warn">
          Edit {number} ({text}) {state}.
        </Notice>
      ))}
    </>
  );
}

/** Makes a mode from a sentence. */
export function DefineForm({ onClose }: { onClose: () => void }) {
  const { data, edit } = useBoard();
  return (
    <div class="stack no-print">
      <TextForm
        label="Describe the error, such as: Ignores the unit that was asked for"
        value=""
        long
        onSave={async (description) => (await edit("define", { description })) && onClose()}
        onCancel={onClose}
      />
      <p class="small muted">
        {data.helper
          ? "The helper will check each failure against it, at about one call for 10 to 25."
          : "With no helper, it gathers the failures whose errors are worded like it."}
      </p>
    </div>
  );
}

export function History() {
  const { data, editable } = useBoard();
  const { act } = useHost();
  if (!data.history.length)
    return <Empty title="No edits yet">Each edit will be listed here.</Empty>;
  return (
    <table aria-label="History of edits">
      <tbody>
        {data.history.toReversed().map(({ number, text, time, author, state }) => {
          const verb = state === "undone" ? "Redo" : "Undo";
          return (
            <tr key={number}>
              <td class="num muted">{number}</td>
              <td>{state === "undone" ? <s>{text}</s> : text}</td>
              <td class="small muted">
                {author}, {new Date(time).toLocaleString()}
              </td>
              <td class="small muted">{state}</td>
              {editable && (
                <td>
                  <Button kind="quiet" onClick={() => act(verb.toLowerCase(), { edit: number })}>
                    {verb} edit {number}
                  </Button>
                </td>
              )}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

export function LikelyMerges() {
  const { data, editable, edit } = useBoard();
  const nameOf = (id: string) => `${id} “${data.modes.find((mode) => mode.id === id)?.name}”`;
  if (!editable || !data.merges.length) return null;
  return (
    <details class="no-print">
      <summary>{count(data.merges.length, "likely merge")}</summary>
      <ul class="merges small">
        {data.merges.map(([into, other, why]) => (
          <li key={other}>
            <Button onClick={() => edit("merge", { into, others: [other] })}>
              Merge {other} into {into}
            </Button>
            <span>
              {nameOf(other)} and {nameOf(into)} <span class="muted">have {why}.</span>
            </span>
          </li>
        ))}
      </ul>
    </details>
  );
}

/** The failures that were selected on the map or in a list, and what can be done with them. */
export function Selection() {
  const { failures, picked, pick, editable, edit } = useBoard();
  const [naming, setNaming] = useState(false);
  const chosen = failures.filter(({ key }) => picked.has(key));
  if (!chosen.length) return null;
  async function create(name: string) {
    if (!(await edit("create", { cases: chosen.map(({ ref }) => ref), name: name || null })))
      return;
    setNaming(false);
    pick([]);
  }
  return (
    <section class="card stack selection no-print" aria-label="Selected failures">
      <div class="row">
        <b>{count(chosen.length, "failure")} selected</b>
        {editable && (
          <>
            <Button kind="primary" aria-expanded={naming} onClick={() => setNaming(!naming)}>
              New mode
            </Button>
            <MoveTo failures={chosen} onDone={() => pick([])} />
          </>
        )}
        <Button onClick={() => pick([])}>Clear</Button>
      </div>
      {naming && (
        <TextForm
          label="Name (optional)"
          value=""
          onSave={create}
          onCancel={() => setNaming(false)}
        />
      )}
      <FailureList failures={chosen} label="Selected cases" />
    </section>
  );
}
