// Lists of cases that open to every model's answer.
import { useState } from "preact/hooks";
import { type Case, CaseList, count, StatusBadge, Tabs, Trace } from "../kit";
import type { Data, List } from "./types";

export const sizeOf = (data: Data, list: List) => data.lists[list]?.total ?? 0;

function Earlier({ attempt, model }: { attempt: Case; model?: string }) {
  return (
    <div class="earlier">
      <div class="row small muted">
        <StatusBadge status={attempt.status} /> {model}
        {attempt.extracted && <span class="clip">answered {attempt.extracted}</span>}
      </div>
      {attempt.trace ? <Trace item={attempt} /> : <div class="text">{attempt.response}</div>}
      {attempt.feedback && <div class="text small muted">{attempt.feedback}</div>}
    </div>
  );
}

export function Pairs({ data, list }: { data: Data; list: List }) {
  const last = data.models.at(-1)?.name;
  return (
    <div class="stack">
      <p class="small muted">The answers of {last}. An open case also shows the earlier ones.</p>
      <CaseList
        key={list}
        label={`Attempts of ${last}`}
        cases={data.lists[list]?.held.flatMap((place) => data.cases[place] ?? []) ?? []}
        total={sizeOf(data, list)}
        query={{ list }}
        data={data}
        actions={(item) =>
          item.earlier.map((attempt, index) => (
            <Earlier key={index} attempt={attempt} model={data.models[index]?.name} />
          ))
        }
      />
    </div>
  );
}

/** The cases that changed one way and the other. It opens on the longer list. */
export function BothWays({ data, lists }: { data: Data; lists: Record<string, List> }) {
  const entries = Object.entries(lists);
  const [longest] = entries.toSorted(([, a], [, b]) => sizeOf(data, b) - sizeOf(data, a));
  const [tab, setTab] = useState(longest?.[0] ?? "");
  return (
    <>
      <Tabs
        label="Cases that changed"
        value={tab}
        onChange={setTab}
        tabs={entries.map(([name, list]) => [name, `${count(sizeOf(data, list))} ${name}`])}
      />
      <Pairs data={data} list={lists[tab] ?? -1} />
    </>
  );
}
