// Lists of cases that open to every model's answer.
import { useState } from "preact/hooks";
import { type Case, CaseList, count, ResponseText, StatusBadge, Tabs, Trace } from "../kit";
import type { Data, List, Pair } from "./types";

export const sizeOf = (data: Data, list: List) => data.lists[list]?.total ?? 0;

/** Another model's attempt, under the one that a list shows. */
function Beside({ attempt, model }: { attempt: Case; model?: string }) {
  const { extracted, response = "" } = attempt;
  return (
    <div class="earlier">
      <div class="row small muted">
        <StatusBadge status={attempt.status} /> {model}
        {extracted && !response.includes(extracted) && (
          <span class="clip">answered {extracted}</span>
        )}
      </div>
      {attempt.trace ? (
        <Trace item={attempt} />
      ) : (
        <div class="text">{attempt.response !== undefined && <ResponseText item={attempt} />}</div>
      )}
      {attempt.feedback && <div class="text small muted">{attempt.feedback}</div>}
    </div>
  );
}

/** The same case, with the attempt of an earlier model in the last one's place. */
function answeredBy(pair: Pair, model: number): Pair {
  const attempt = pair.earlier[model];
  if (!attempt) return pair;
  const { question, messages, question_at, images, passages, tools, reference } = pair;
  const asked = { question, messages, question_at, images, passages, tools, reference };
  const earlier = [...pair.earlier.toSpliced(model, 1), pair];
  return {
    ...asked,
    reference_calls: pair.reference_calls,
    ...attempt,
    change: pair.change,
    earlier,
  };
}

/** `model` is the place of the one whose attempts are listed, by default the last. */
export function Pairs(props: { data: Data; list: List; model?: number }) {
  const { data, list, model = data.models.length - 1 } = props;
  const name = data.models[model]?.name;
  const others = data.models.toSpliced(model, 1);
  return (
    <div class="stack">
      <p class="small muted">
        The answers of {name}. An open case also shows the other{" "}
        {others.length > 1 ? "models'" : "model's"}.
      </p>
      <CaseList
        key={list}
        label={`Attempts of ${name}`}
        cases={data.lists[list]?.held.flatMap((place) => data.cases[place] ?? []) ?? []}
        total={sizeOf(data, list)}
        query={{ list }}
        data={data}
        shape={(pair) => answeredBy(pair, model)}
        actions={(item) =>
          item.earlier.map((attempt, index) => (
            <Beside key={index} attempt={attempt} model={others[index]?.name} />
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
