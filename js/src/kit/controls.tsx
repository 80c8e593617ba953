import type { ComponentChildren, ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { useHost } from "./host";

type ButtonProps = Omit<ComponentProps<"button">, "class"> & {
  kind?: "primary" | "quiet";
  class?: string;
};

export function Button({ kind, class: extra, ...rest }: ButtonProps) {
  return <button type="button" class={["button", kind, extra].join(" ").trim()} {...rest} />;
}

/** Calls an action in Python, and is shown only while a kernel can answer. */
export function ActionButton({
  action,
  args,
  onDone,
  isValid,
  ...rest
}: ButtonProps & {
  action: string;
  args?: object;
  onDone?: (value: unknown) => void;
  /** Asked before the action is sent. It tells the user what is wrong, if anything is. */
  isValid?: () => boolean | undefined;
}) {
  const { kernel, act } = useHost();
  const [waiting, setWaiting] = useState(false);
  if (kernel !== "ready") return null;
  async function run() {
    // Disabling the button instead would take the keyboard's focus away.
    if (waiting || isValid?.() === false) return;
    setWaiting(true);
    const value = await act(action, args);
    setWaiting(false);
    if (value !== undefined) onDone?.(value);
  }
  return <Button aria-busy={waiting} onClick={run} {...rest} />;
}

export function SearchBox(props: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <input
      type="search"
      class="search no-print"
      aria-label={props.label}
      placeholder={props.label}
      value={props.value}
      onInput={(event) => props.onChange(event.currentTarget.value)}
    />
  );
}

/** A value, or a value and its label. */
type Choice<Value> = Value | readonly [Value, string];

function labelled<Value extends string>(choice: Choice<Value>): readonly [Value, string] {
  return typeof choice === "string" ? [choice, choice] : choice;
}

export function Select<Value extends string>(props: {
  label: string;
  value: Value;
  options: readonly Choice<Value>[];
  onChange: (value: Value) => void;
}) {
  return (
    <label class="field no-print">
      <span class="muted">{props.label}</span>
      <select
        value={props.value}
        onChange={(event) => props.onChange(event.currentTarget.value as Value)}
      >
        {props.options.map(labelled).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Tabs<Value extends string>(props: {
  label: string;
  tabs: readonly Choice<Value>[];
  value: Value;
  onChange: (value: Value) => void;
}) {
  const tabs = props.tabs.map(labelled);
  function move(event: KeyboardEvent, index: number) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = (index + step + tabs.length) % tabs.length;
    const siblings = (event.currentTarget as HTMLElement).parentElement?.children;
    (siblings?.[next] as HTMLElement | undefined)?.focus();
    props.onChange(tabs[next]?.[0] ?? props.value);
  }
  return (
    <div class="tabs no-print" role="tablist" aria-label={props.label}>
      {tabs.map(([value, label], index) => (
        <button
          key={value}
          type="button"
          role="tab"
          aria-selected={value === props.value}
          tabIndex={value === props.value ? 0 : -1}
          onClick={() => props.onChange(value)}
          onKeyDown={(event) => move(event, index)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}

/** A figure that opens the cases behind it, and closes them again. */
export function Opens(props: {
  open: boolean;
  onClick: () => void;
  label?: string;
  children: ComponentChildren;
}) {
  return (
    <button
      type="button"
      class="opens"
      title={props.label ? `${props.label}: show the cases` : "Show the cases"}
      aria-expanded={props.open}
      onClick={props.onClick}
    >
      {props.children}
    </button>
  );
}

/** One choice among several, or none. Making the same choice again clears it. */
export function useToggle<Value>(): [Value | undefined, (value: Value) => void] {
  const [chosen, setChosen] = useState<Value>();
  return [chosen, (value) => setChosen(value === chosen ? undefined : value)];
}
