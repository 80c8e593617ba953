import { useState } from "preact/hooks";
import { Button, CaseList, keyOf, Select } from "../kit";
import { useBoard } from "./board";
import { CaseRemedies } from "./checks";
import type { Failure, Item } from "./types";

const NOWHERE = "none";

/** Moves failures to a mode that the user chooses. */
export function MoveTo(props: { failures: Failure[]; onDone?: () => void }) {
  const { data, edit } = useBoard();
  const [wanted, setWanted] = useState<string>();
  const options = [
    ...data.modes.map(({ id, name }) => [id, `${id} ${name}`] as const),
    [NOWHERE, "Unassigned"] as const,
  ].filter(([id]) => props.failures.some(({ mode }) => (mode ?? NOWHERE) !== id));
  const to = (options.find(([id]) => id === wanted) ?? options[0])?.[0];
  if (!to) return null;
  async function move() {
    const cases = props.failures.map(({ ref }) => ref);
    if (await edit("move", { cases, to: to === NOWHERE ? null : to })) props.onDone?.();
  }
  return (
    <span class="row">
      <Select label="Move to" value={to} options={options} onChange={setWanted} />
      <Button onClick={move}>Move</Button>
    </span>
  );
}

function CaseActions({ failure, item }: { failure: Failure; item: Item }) {
  const { editable, edit, picked, pick } = useBoard();
  const chosen = picked.has(failure.key);
  const others = [...picked].filter((key) => key !== failure.key);
  return (
    <div class="row no-print">
      <Button
        aria-pressed={chosen}
        onClick={() => pick(chosen ? others : [...others, failure.key])}
      >
        Select
      </Button>
      {editable && (
        <>
          <Button onClick={() => edit("not_a_failure", { case: failure.ref })}>
            Not a failure
          </Button>
          <CaseRemedies item={item} />
          <MoveTo failures={[failure]} />
        </>
      )}
    </div>
  );
}

/** Failures as a list of cases. A kernel supplies those that were left out for size. */
export function FailureList(props: { failures: Failure[]; label: string }) {
  const { data, cases } = useBoard();
  const byKey = new Map(props.failures.map((failure) => [failure.key, failure]));
  const actions = (item: Item) => {
    const failure = byKey.get(keyOf(item));
    return failure && <CaseActions failure={failure} item={item} />;
  };
  return (
    <CaseList
      label={props.label}
      cases={props.failures.flatMap(({ key }) => cases.get(key) ?? [])}
      total={props.failures.length}
      keys={props.failures.map(({ ref }) => ref)}
      {...{ data, actions }}
    />
  );
}
