import { Fragment } from "preact";
import { useState } from "preact/hooks";
import {
  CaseList,
  count,
  DifferenceBar,
  defineView,
  Empty,
  FateBadge,
  isBeyondChance,
  Notice,
  OpenRow,
  points,
  RateBar,
  Stat,
  StatusBadge,
  Tabs,
} from "../kit";
import css from "./style.css";
import { Trend } from "./trend";
import type { Data, Movement } from "./types";

function Pairs({ data, ids, total }: { data: Data; ids: string[]; total: number }) {
  const wanted = new Set(ids);
  const last = data.models.at(-1)?.name;
  return (
    <div class="stack">
      <p class="small muted">The answers of {last}. An open case also shows the earlier ones.</p>
      <CaseList
        label={`Attempts of ${last}`}
        cases={data.cases.filter((item) => wanted.has(item.id))}
        total={total}
        actions={(item) =>
          item.earlier.map((attempt, index) => (
            <div key={data.models[index]?.name} class="earlier">
              <div class="row small muted">
                <StatusBadge status={attempt.status} /> {data.models[index]?.name}
              </div>
              <div class="text">{attempt.response}</div>
            </div>
          ))
        }
      />
    </div>
  );
}

function Heads({ name, figures }: { name: string; figures: string }) {
  return (
    <div class="heads spread small muted">
      <span>{name}</span>
      <span class="figures">{figures}</span>
    </div>
  );
}

function Nodes({ data }: { data: Data }) {
  if (data.lacking.nodes) return <Empty title="Not grouped yet">{data.lacking.nodes}</Empty>;
  if (!data.nodes.length) {
    return (
      <Empty title="No capability changed beyond chance">
        More shared cases show smaller changes.
      </Empty>
    );
  }
  const reach = Math.max(
    ...data.nodes.flatMap(({ difference }) => [-difference.low, difference.high]),
  );
  return (
    <div>
      <Heads name="Capability" figures="Change in points, with its 95% interval" />
      {data.nodes.map(({ id, name, difference, ids, flipped }) => (
        <OpenRow key={id} name={name} figures={<DifferenceBar {...{ difference, reach }} />}>
          {flipped > 0 && <Pairs data={data} ids={ids} total={flipped} />}
        </OpenRow>
      ))}
    </div>
  );
}

function Course({ mode, most }: { mode: Movement; most: number }) {
  return (
    <div class="course">
      <FateBadge fate={mode.fate} />
      {mode.total > 0 && <Trend counts={mode.counts} most={most} />}
      <span class="num">
        {mode.total > 0 && mode.counts.join(" → ")}
        {mode.fate === "fixed" && mode.still_failing > 0 && (
          <div class="small muted">{count(mode.still_failing)} now fail in another way</div>
        )}
      </span>
    </div>
  );
}

function Modes({ data }: { data: Data }) {
  if (data.lacking.modes) return <Empty title="Not grouped yet">{data.lacking.modes}</Empty>;
  if (!data.modes.length) {
    return <Empty title="No failure modes">None of the models has failures to group.</Empty>;
  }
  const most = Math.max(1, ...data.modes.flatMap((mode) => mode.counts));
  const unlisted = Object.values(data.fates).reduce((sum, n) => sum + n, 0) - data.modes.length;
  return (
    <>
      <div>
        <Heads name="Failure mode" figures="Failures, from the first model to the last" />
        {data.modes.map((mode, index) => (
          <OpenRow key={index} name={mode.name} figures={<Course {...{ mode, most }} />}>
            {mode.total > 0 && <Pairs data={data} ids={mode.ids} total={mode.total} />}
          </OpenRow>
        ))}
      </div>
      <div class="small muted">
        Counts are of cases that every model answered.{" "}
        {unlisted > 0 && `${count(unlisted, "more mode")} in modes(). `}
        {data.fates.untested && (
          <>
            <code>modes.recheck(model)</code> puts the untested ones to another model.
          </>
        )}
      </div>
    </>
  );
}

function Headline({ data: { difference, models } }: { data: Data }) {
  const note = [
    `95% interval ${points(difference.low, 1)} to ${points(difference.high, 1)}`,
    count(difference.size, "shared case"),
    ...(isBeyondChance(difference) ? [] : ["could be chance"]),
  ];
  return (
    <div class="headline">
      <Stat label={`${models.at(-1)?.name} against ${models[0]?.name}`} note={note.join(" · ")}>
        {points(difference.value, 1)} points
      </Stat>
      <div class="models">
        {models.map(({ name, rate }) => (
          <Fragment key={name}>
            <span class="clip" title={name}>
              {name}
            </span>
            <RateBar rate={rate} />
          </Fragment>
        ))}
      </div>
    </div>
  );
}

export function Comparison({ data }: { data: Data }) {
  const [tab, setTab] = useState(data.nodes.length ? "nodes" : "modes");
  const { flips } = data;
  const flipped = (kind: "fixed" | "broken") => (
    <Pairs
      key={kind}
      data={data}
      total={flips[kind]}
      ids={data.cases.filter((item) => item.change === kind).map((item) => item.id)}
    />
  );
  return (
    <>
      {data.advice ? (
        <Empty title="No accuracies to compare">{data.advice}</Empty>
      ) : (
        <Headline data={data} />
      )}
      {data.unlike > 0 && (
        <Notice tone="warn">
          Left out: {count(data.unlike, "id")} whose question differs between the studies.
        </Notice>
      )}
      {!data.advice && (
        <Tabs
          label="Show"
          value={tab}
          onChange={setTab}
          tabs={[
            ["nodes", `Capabilities (${data.nodes.length})`],
            ["modes", "Failure modes"],
            ["broken", `Broken (${count(flips.broken)})`],
            ["fixed", `Fixed (${count(flips.fixed)})`],
          ]}
        />
      )}
      {tab === "nodes" && <Nodes data={data} />}
      {tab === "modes" && <Modes data={data} />}
      {(tab === "broken" || tab === "fixed") && flipped(tab)}
    </>
  );
}

export default defineView(Comparison, css);
