import { useState } from "preact/hooks";
import { ActionButton, BudgetButton, Button, useHost } from "../kit";
import type { Data } from "./model";

/** The buttons that need the kernel. A blocking search cannot hear them, and says what would. */
export function Steering({ data }: { data: Data }) {
  const { kernel, act } = useHost();
  const [asking, setAsking] = useState(false);
  const { state } = data;
  if (!data.steerable || kernel !== "ready") {
    return (
      kernel === "busy" &&
      state === "running" && (
        <p class="small muted no-print">
          To steer a search while it runs, use <code>await study.start_search(…)</code>.
        </p>
      )
    );
  }

  async function ask(event: SubmitEvent) {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    if ((await act("ask", Object.fromEntries(new FormData(form)))) !== undefined) form.reset();
  }

  const resumable = state === "done" ? Boolean(data.stopped) : state.startsWith("paus");
  return (
    <div class="stack no-print">
      <div class="row">
        {(resumable || state === "running") && (
          <ActionButton kind="primary" class="toggle" action={resumable ? "resume" : "pause"}>
            {resumable ? "Resume" : "Pause"}
          </ActionButton>
        )}
        {state !== "done" && <ActionButton action="stop">Stop</ActionButton>}
        <BudgetButton action="add_budget" label="Answers to add" initial={100}>
          Add budget
        </BudgetButton>
        <Button aria-expanded={asking} onClick={() => setAsking(!asking)}>
          Try my own question
        </Button>
      </div>
      {asking && (
        <form class="row own" onSubmit={ask}>
          <textarea
            name="question"
            required
            rows={1}
            aria-label="Your question"
            placeholder="Your question"
          />
          <input name="reference" aria-label="Right answer" placeholder="Right answer (optional)" />
          <Button type="submit" kind="primary">
            Ask
          </Button>
        </form>
      )}
    </div>
  );
}
