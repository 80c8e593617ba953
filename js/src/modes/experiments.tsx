import { useState } from "preact/hooks";
import { BudgetButton, Button } from "../kit";
import type { Mode } from "./types";

/** Experiments on a card's failures. They ask the tested model, so each has a budget. */
export function Experiments({ mode }: { mode: Mode }) {
  const [open, setOpen] = useState(false);
  const [fix, setFix] = useState(mode.basis === "definition" ? mode.fix : "");
  return (
    <>
      <Button kind="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
        Experiment
      </Button>
      {open && (
        <div class="stack experiments">
          <div class="row">
            <BudgetButton
              action="explain"
              args={{ mode: mode.id }}
              label="Budget for explaining, in answers"
              initial={100}
            >
              Explain
            </BudgetButton>
            <span class="small muted">Asks again with parts of the input changed.</span>
          </div>
          <div class="row text-form">
            <textarea
              rows={2}
              aria-label="A line to add to the system prompt"
              placeholder="A line to add to the system prompt"
              value={fix}
              onInput={(event) => setFix(event.currentTarget.value)}
            />
            <BudgetButton
              action="explain"
              args={{ mode: mode.id, fix }}
              label="Budget for the fix, in answers"
              initial={160}
            >
              Try this fix
            </BudgetButton>
          </div>
        </div>
      )}
    </>
  );
}
