import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Select, useHost } from "../kit";
import { useBoard } from "./board";
import { type Mode, SEVERITIES } from "./types";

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
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) props.onSave(value.trim());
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

const FIELDS = {
  Rename: {
    label: "Name",
    read: (mode: Mode) => mode.name,
    call: (name: string) => ["rename", { name }] as const,
  },
  Note: {
    label: "Note",
    read: (mode: Mode) => mode.note,
    call: (note: string) => ["annotate", { note }] as const,
  },
  Tags: {
    label: "Tags, with commas between",
    read: (mode: Mode) => mode.tags.join(", "),
    call: (text: string) => ["tag", { tags: text.split(",").filter((tag) => tag.trim()) }] as const,
  },
};
type Field = keyof typeof FIELDS;

/** A card's editing buttons, and the form that one of them has opened. */
export function Editor({ mode }: { mode: Mode }) {
  const { act } = useHost();
  const { edit } = useBoard();
  const [open, setOpen] = useState<Field>();
  const opener = useRef<HTMLElement>(null);
  function close() {
    setOpen(undefined);
    opener.current?.focus();
  }
  async function save(field: Field, value: string) {
    const [action, args] = FIELDS[field].call(value);
    const same = value === FIELDS[field].read(mode);
    // After an error the form stays, so that what was typed is not lost.
    if (same || (await act(action, { mode: mode.id, ...args }))) close();
  }
  return (
    <>
      <span class="row editor no-print">
        {(Object.keys(FIELDS) as Field[]).map((field) => (
          <Button
            key={field}
            kind="quiet"
            aria-expanded={open === field}
            onClick={(event) => {
              opener.current = event.currentTarget;
              setOpen(open === field ? undefined : field);
            }}
          >
            {field}
          </Button>
        ))}
        {mode.size > 1 && (
          <Button kind="quiet" onClick={() => act("split", { mode: mode.id })}>
            Split
          </Button>
        )}
        <Button
          kind="quiet"
          onClick={() => edit(mode.dismissed ? "restore" : "dismiss", { mode: mode.id })}
        >
          {mode.dismissed ? "Restore" : "Dismiss"}
        </Button>
        <Select
          label="Severity"
          value={mode.severity ?? "none"}
          options={["none", ...SEVERITIES]}
          onChange={(level) =>
            act("set_severity", { mode: mode.id, severity: level === "none" ? null : level })
          }
        />
      </span>
      {open && (
        <TextForm
          key={open}
          label={FIELDS[open].label}
          value={FIELDS[open].read(mode)}
          long={open === "Note"}
          onSave={(value) => save(open, value)}
          onCancel={close}
        />
      )}
    </>
  );
}
