// What can be done about a case whose test may be at fault.
import { useState } from "preact/hooks";
import { Button, TextForm } from "../kit";
import { useBoard } from "./board";
import type { Item, Mode } from "./types";

const LISTED = 5;

/** Corrects the case's reference, or leaves the case out of every figure. */
export function CaseRemedies({ item }: { item: Item }) {
  const { edit } = useBoard();
  const [typing, setTyping] = useState(false);
  const { id } = item;
  const correct = (answer: string) => edit("correct_reference", { case: id, answer });
  const suggested = item.right_answer;
  return (
    <>
      {suggested && (
        <Button onClick={() => correct(suggested)}>
          Change the reference to {suggested.length > 40 ? `${suggested.slice(0, 39)}…` : suggested}
        </Button>
      )}
      <Button aria-expanded={typing} onClick={() => setTyping(!typing)}>
        Edit the reference
      </Button>
      <Button onClick={() => edit("leave_out", { case: id })}>Leave the case out</Button>
      {typing && (
        <TextForm
          label="The right answer"
          value={item.reference?.[0] ?? ""}
          long
          onSave={async (answer) => (await correct(answer)) && setTyping(false)}
          onCancel={() => setTyping(false)}
        />
      )}
    </>
  );
}

/** The first cases of a "Check the test" card, each with its evidence and its remedies. */
export function Suspects({ mode }: { mode: Mode }) {
  const { cases, membersOf, editable, edit } = useBoard();
  return (
    <ul class="suspects">
      {membersOf(mode.id)
        .slice(0, LISTED)
        .map((failure) => {
          const item = cases.get(failure.key);
          if (!item?.question) return null;
          return (
            <li key={failure.key} class="stack">
              <dl class="glimpse small">
                <dt>Question</dt>
                <dd class="lines">{item.question}</dd>
                <dt>Reference</dt>
                <dd class="clip">{item.reference?.join(" or ") ?? "none"}</dd>
                <dt>Why</dt>
                <dd>{item.feedback}</dd>
              </dl>
              {editable && (
                <div class="row no-print">
                  {item.fault === "grader" && (
                    <Button onClick={() => edit("not_a_failure", { case: failure.ref })}>
                      Not a failure
                    </Button>
                  )}
                  <CaseRemedies item={item} />
                </div>
              )}
            </li>
          );
        })}
    </ul>
  );
}
