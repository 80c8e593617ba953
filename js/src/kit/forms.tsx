import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ActionButton, Button } from "./controls";
import { useHost } from "./host";

/** One text to edit. Enter saves it (with Ctrl in a long one), and Escape leaves it as it was. */
export function TextForm(props: {
  label: string;
  value: string;
  long?: boolean;
  onSave: (value: string) => void;
  onCancel: () => void;
}) {
  const [value, setValue] = useState(props.value);
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    const field = form.current?.elements[0] as HTMLInputElement;
    field.focus();
    if (!props.long) field.select();
  }, []);
  const shared = {
    "aria-label": props.label,
    placeholder: props.label,
    value,
    onInput: (event: Event) => setValue((event.target as HTMLInputElement).value),
  };
  return (
    <form
      ref={form}
      class="row text-form no-print"
      onSubmit={(event) => {
        event.preventDefault();
        props.onSave(value.trim());
      }}
      onKeyDown={(event) => {
        if (event.key === "Escape") props.onCancel();
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        props.onSave(value.trim());
      }}
    >
      {props.long ? <textarea rows={2} {...shared} /> : <input maxLength={200} {...shared} />}
      <Button type="submit" kind="primary">
        Save
      </Button>
      <Button onClick={props.onCancel}>Cancel</Button>
    </form>
  );
}

/** An action that spends answers of the model, joined to a field that says how many. */
export function BudgetButton(props: {
  label: string;
  initial: number;
  action: string;
  args?: object;
  kind?: "primary";
  children: ComponentChildren;
}) {
  const { label, initial, args, ...button } = props;
  const [budget, setBudget] = useState(String(initial));
  const field = useRef<HTMLInputElement>(null);
  if (useHost().kernel !== "ready") return null;
  return (
    <span class="joined">
      <input
        ref={field}
        type="number"
        required
        min={1}
        aria-label={label}
        title={label}
        value={budget}
        onInput={(event) => setBudget(event.currentTarget.value)}
      />
      <ActionButton
        args={{ ...args, budget: Number(budget) }}
        isValid={() => field.current?.reportValidity()}
        {...button}
      />
    </span>
  );
}

/** Starts a search from what `args` names, through the view's `probe` action. */
export function ProbeButton({ args }: { args: object }) {
  return (
    <BudgetButton kind="primary" action="probe" args={args} label="Budget, in answers" initial={50}>
      Probe this
    </BudgetButton>
  );
}
