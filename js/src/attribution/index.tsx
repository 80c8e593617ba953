import { useMemo, useState } from "preact/hooks";
import {
  Button,
  CaseList,
  count,
  defineView,
  Empty,
  HelperIsModel,
  intervalText,
  percent,
  Select,
  Stat,
  Stopped,
  Unsaved,
  useHost,
} from "../kit";
import { Chart, type Choice } from "./chart";
import { Labels } from "./editor";
import { failures, type Line, linesOf } from "./lines";
import css from "./style.css";
import type { Data } from "./types";

const MAKERS = { rule: "by rule", model: "by a model", person: "corrected", source: "" };
const LEAST_SURE = "Least sure";

function Figures({ data, rows }: { data: Data; rows: number[] }) {
  const labelled = rows.filter((row) => data.labels_of[row]?.length).length;
  const makers = Object.entries(data.makers).map(
    ([maker, size]) => `${count(size)} ${MAKERS[maker as keyof typeof MAKERS]}`,
  );
  const right = data.grades.length - rows.length;
  return (
    <div class="stats">
      <Stat label="Failures" note={`${count(rows.length - labelled)} with no label`}>
        {count(rows.length)}
      </Stat>
      <Stat label="With a label" note={makers.join(", ")}>
        {percent(rows.length ? labelled / rows.length : null)}
      </Stat>
      {data.unscored.length > 0 && (
        <Stat label="Judged with no reference" note={`${count(right)} right; in no accuracy`}>
          {count(data.unscored.length)}
        </Stat>
      )}
      {data.lesson && (
        <Stat
          label="Suggestions, cross-validated"
          note={`${intervalText(data.lesson.accuracy)} on ${count(data.lesson.accuracy.size)}; the commonest label gets ${percent(data.lesson.baseline.value)}`}
        >
          {percent(data.lesson.accuracy.value)}
        </Stat>
      )}
    </div>
  );
}

function Notices({ data }: { data: Data }) {
  return (
    <>
      <Stopped reason={data.stopped && `${data.stopped} Rules label the rest.`} />
      {data.helper_is_model && !!data.makers.model && <HelperIsModel />}
      {!data.saved && !!data.makers.person && <Unsaved />}
      {data.lapsed.length > 0 && (
        <details>
          <summary class="muted">
            {count(data.lapsed.length, "correction does", "corrections do")} not apply
          </summary>
          <ul>
            {data.lapsed.map(({ edit, id, why }) => (
              <li key={edit}>
                Edit {edit}, on <code>{id}</code>: {why}.
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

function Cases({ data, rows, title }: { data: Data; rows: number[]; title: string }) {
  const byRow = new Map(data.cases.map((item) => [item.row, item]));
  return (
    <>
      <h3>
        {title} <span class="muted num">({count(rows.length)})</span>
      </h3>
      <CaseList
        cases={rows.flatMap((row) => byRow.get(row) ?? [])}
        total={rows.length}
        keys={rows}
        data={data}
        pageSize={6}
        label={title}
        actions={(item) => <Labels data={data} item={item} />}
      />
    </>
  );
}

export function Attribution({ data }: { data: Data }) {
  const { kernel } = useHost();
  const [column, setColumn] = useState("");
  const [choice, setChoice] = useState<Choice | undefined>(
    data.least_sure.length ? { key: LEAST_SURE } : undefined,
  );
  const rows = useMemo(() => failures(data), [data]);
  const lines = useMemo(() => linesOf(data, rows), [data, rows]);
  if (!data.grades.length) {
    return (
      <Empty title="No failures to explain">
        {data.unread
          ? `${count(data.unread, "response has", "responses have")} no reference. A helper can judge them.`
          : "Run study.evaluate() or study.search() first, or load scored results."}
      </Empty>
    );
  }
  const crossing = data.crossings.find((each) => each.column === column);
  const list = (name: string, own: number[]): Line => ({
    key: name,
    name,
    kind: "rest",
    rows: own,
  });
  const lists = [
    list(LEAST_SURE, data.least_sure),
    list("Suggestions", data.lesson?.rows ?? []),
    list(
      "Corrected",
      data.cases
        .filter((item) => item.edit !== null)
        .sort((a, b) => (b.edit ?? 0) - (a.edit ?? 0))
        .map((item) => item.row),
    ),
    list("Judged with no reference", data.unscored),
  ].filter((line) => line.rows.length);
  const line = [...lines, ...lists].find((each) => each.key === choice?.key);
  const value = line && crossing ? choice?.value : undefined;
  const shown = (line?.rows ?? rows).filter(
    (row) => value === undefined || crossing?.codes[row] === value,
  );
  const within = value === undefined ? "" : `, where ${column} is ${crossing?.values[value]}`;
  const choose = (next: Choice) =>
    setChoice(next.key === choice?.key && next.value === choice.value ? undefined : next);
  const unproved = !data.makers.model && lines.some((each) => each.key === "No label");
  return (
    <div class="stack">
      <Figures data={data} rows={rows} />
      <Notices data={data} />
      <div class="row">
        {data.crossings.length > 0 && (
          <Select
            label="Cross with"
            value={crossing ? column : ""}
            options={[["", "nothing"], ...data.crossings.map((each) => each.column)]}
            onChange={(next) => {
              setColumn(next);
              setChoice(choice && { key: choice.key });
            }}
          />
        )}
        {lists.map(({ key, rows: own }) => (
          <Button
            key={key}
            class="no-print"
            aria-pressed={key === line?.key}
            onClick={() => choose({ key })}
          >
            {key} {count(own.length)}
          </Button>
        ))}
      </div>
      {lines.length > 0 && (
        <div class="scrolls">
          <Chart lines={lines} rows={rows} crossing={crossing} choice={choice} onChoose={choose} />
        </div>
      )}
      <p class="small muted">
        {crossing && `Each cell is a share of the failures with that ${column}. `}A failure can have
        several labels.
        {unproved && " Rules give only the labels that they can prove; a helper labels the rest."}
        {kernel === "ready" &&
          !data.lesson &&
          ` Correct ${data.needed} failures, with more than one label among them, to get suggestions.`}
      </p>
      <Cases
        key={`${line?.key}${value}`}
        data={data}
        rows={shown}
        title={(line?.name ?? "All failures") + within}
      />
    </div>
  );
}

export default defineView(Attribution, css);
