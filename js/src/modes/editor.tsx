import { useRef, useState } from "preact/hooks";
import { ActionButton, Button, Select, TextForm, useHost } from "../kit";
import { useBoard } from "./board";
import { Experiments } from "./experiments";
import { type Mode, SEVERITIES } from "./types";

const FIELDS = {
  Rename: {
    label: "Name",
    read: (mode: Mode) => mode.name,
    call: (name: string) => ["rename", { name }] as const,
  },
  Definition: {
    label: "Definition: the failures are sorted by it again",
    read: (mode: Mode) => (mode.described_by && mode.description) || "",
    call: (description: string) => ["redefine", { description }] as const,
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
  const { edit, data } = useBoard();
  const [open, setOpen] = useState<Field>();
  const opener = useRef<HTMLElement>(null);
  const definable = mode.basis !== "test" && mode.basis !== "experiment";
  const fields = (Object.keys(FIELDS) as Field[]).filter((f) => definable || f !== "Definition");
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
        {fields.map((field) => (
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
          <ActionButton kind="quiet" action="split" args={{ mode: mode.id }}>
            Split
          </ActionButton>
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
      {data.callable && mode.size > 0 && mode.basis !== "test" && <Experiments mode={mode} />}
      {open && (
        <TextForm
          key={open}
          label={FIELDS[open].label}
          value={FIELDS[open].read(mode)}
          long={open === "Note" || open === "Definition"}
          onSave={(value) => save(open, value)}
          onCancel={close}
        />
      )}
    </>
  );
}
