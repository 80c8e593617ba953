import { useState } from "preact/hooks";
import { ActionButton, Badge, Button, MadeBy, percent, Select, useHost } from "../kit";
import { type Data, GRADES, type Item, RIGHT } from "./types";

/** The labels and grade of an open case, and the means to correct them. */
export function Labels({ data, item }: { data: Data; item: Item }) {
  const { kernel } = useHost();
  const [editing, setEditing] = useState(false);
  const names = (data.labels_of[item.row] ?? []).map((at) => data.labels[at]?.name ?? "");
  const grade = data.grades[item.row] ?? 1;
  const attempt = { id: item.id, repeat: item.repeat ?? 0 };
  const proved = names.filter((_, at) => item.label_makers[at] === "rule");
  const [suggested, confidence] = item.suggestion ?? [];
  return (
    <div class="stack">
      <div class="row">
        {names.map((name, at) => (
          <span key={name}>
            <Badge tone="bad">{name}</Badge> <MadeBy maker={item.label_makers[at]} />
          </span>
        ))}
        {!names.length && <span class="muted">No label.</span>}
        {item.fault && item.fault !== "model" && <Badge tone="warn">check the {item.fault}</Badge>}
        <span>
          <Badge>grade {GRADES[grade]}</Badge> <MadeBy maker={item.by} />
        </span>
      </div>
      {suggested && !names.includes(suggested) && (
        <div class="row">
          <Badge tone="info">Suggested: {suggested}</Badge>
          <span class="small muted">{percent(confidence)} sure, learned from the corrections</span>
          <ActionButton action="correct" args={{ ...attempt, labels: [suggested, ...proved] }}>
            Accept suggestion
          </ActionButton>
        </div>
      )}
      {kernel === "ready" && (
        <div class="row no-print">
          <Button aria-expanded={editing} onClick={() => setEditing(!editing)}>
            Correct labels
          </Button>
          <ActionButton action="not_a_failure" args={attempt}>
            Not a failure
          </ActionButton>
          {item.edit !== null && (
            <ActionButton kind="quiet" action="undo" args={{ edit: item.edit }}>
              Undo correction
            </ActionButton>
          )}
        </div>
      )}
      {editing && kernel === "ready" && (
        <Editor data={data} item={item} names={names} onDone={() => setEditing(false)} />
      )}
    </div>
  );
}

function Editor(props: { data: Data; item: Item; names: string[]; onDone: () => void }) {
  const { data, item } = props;
  const [labels, setLabels] = useState(props.names);
  const [grade, setGrade] = useState(data.grades[item.row] ?? 1);
  const [feedback, setFeedback] = useState("");
  const categories = [...new Set(data.labels.map((label) => label.category))];
  function toggle(name: string) {
    setLabels(labels.includes(name) ? labels.filter((other) => other !== name) : [...labels, name]);
    if (grade === RIGHT) setGrade(1);
  }
  function regrade(value: string) {
    setGrade(Number(value));
    if (Number(value) === RIGHT) setLabels([]);
  }
  const call = { id: item.id, repeat: item.repeat ?? 0, labels, grade, feedback: feedback || null };
  return (
    <div class="card stack no-print">
      <div class="taxonomy">
        {categories.map((category) => (
          <fieldset key={category}>
            <legend class="small muted">{category}</legend>
            {data.labels
              .filter((label) => label.category === category)
              .map(({ name, meaning }) => (
                <label key={name} title={meaning}>
                  <input
                    type="checkbox"
                    checked={labels.includes(name)}
                    onChange={() => toggle(name)}
                  />
                  {name}
                </label>
              ))}
          </fieldset>
        ))}
      </div>
      <textarea
        aria-label="Your feedback"
        placeholder="Your feedback (optional; it replaces the reason above)"
        value={feedback}
        onInput={(event) => setFeedback(event.currentTarget.value)}
      />
      <div class="row">
        <Select
          label="Grade"
          value={String(grade)}
          options={GRADES.map((name, at) => [String(at), name] as const)}
          onChange={regrade}
        />
        <ActionButton kind="primary" action="correct" args={call} onDone={props.onDone}>
          Save
        </ActionButton>
        <Button onClick={props.onDone}>Cancel</Button>
      </div>
    </div>
  );
}
