import { Fragment } from "preact";
import { useState } from "preact/hooks";
import {
  ActionButton,
  Badge,
  Breakable,
  count,
  DifferenceBar,
  defineView,
  Empty,
  Notice,
  OpenRow,
  Opens,
  percent,
  points,
  RateBar,
  Stat,
  Tabs,
  useToggle,
} from "../kit";
import { ModeRow } from "./movement";
import { BothWays, Pairs, sizeOf } from "./pairs";
import css from "./style.css";
import type { Change, Data, Models, Part } from "./types";

function Heads({ name, figures }: { name: string; figures: string }) {
  return (
    <div class="heads spread small muted">
      <span>{name}</span>
      <span class="figures">{figures}</span>
    </div>
  );
}

function NotGrouped({ data, part }: { data: Data; part: "nodes" | "modes" }) {
  return (
    <Empty title="Not grouped yet">
      <p>{data.lacking[part]}</p>
      <ActionButton action="group" args={{ part }}>
        Group now
      </ActionButton>
    </Empty>
  );
}

function Nodes({ data }: { data: Data }) {
  if (data.lacking.nodes) return <NotGrouped data={data} part="nodes" />;
  if (!data.nodes.length) {
    return (
      <Empty title="No capability changed beyond chance">
        More shared cases show smaller changes.
      </Empty>
    );
  }
  return <Parts data={data} parts={data.nodes} head="Capability" />;
}

function Parts({ data, parts, head }: { data: Data; parts: Part[]; head: string }) {
  return (
    <div>
      <Heads name={head} figures="Change in points, with its 95% interval" />
      {parts.map((part) => (
        <OpenRow key={part.id} name={part.name} figures={<Bar change={part} among={parts} />}>
          <BothWays data={data} lists={{ broken: part.broken, fixed: part.fixed }} />
        </OpenRow>
      ))}
    </div>
  );
}

function Bar({ change: { difference, outcome }, among }: { change: Change; among: Change[] }) {
  const reach = Math.max(...among.flatMap((each) => [-each.difference.low, each.difference.high]));
  return (
    <div class="row">
      {difference.size > 0 && <DifferenceBar {...{ difference, reach }} />}
      {outcome === "untested" && <Badge title="Missing scores could reverse this">untested</Badge>}
    </div>
  );
}

function Metrics({ data }: { data: Data }) {
  return (
    <div>
      <Heads name="Metric" figures="Change in points, with its 95% interval" />
      {data.metrics.map((metric) => (
        <OpenRow
          key={metric.name}
          name={`${metric.name}: ${metric.models.map(({ rate }) => percent(rate.value)).join(" → ")}`}
          figures={<Bar change={metric} among={data.metrics} />}
        >
          <Rates models={metric.models} />
          <BothWays data={data} lists={{ lower: metric.lower, higher: metric.higher }} />
        </OpenRow>
      ))}
    </div>
  );
}

function FailureModes({ data }: { data: Data }) {
  if (data.lacking.modes) return <NotGrouped data={data} part="modes" />;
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
          <ModeRow key={index} {...{ data, mode, most }} />
        ))}
      </div>
      <div class="small muted">
        Counts are of cases that every model has a score for.{" "}
        {unlisted > 0 && `${count(unlisted, "more mode")} in modes(). `}
        {data.modes.some((mode) => mode.unchecked) && (
          <>
            Run <code>failure_modes()</code> on each study, so that the helper checks every failure
            against every definition.{" "}
          </>
        )}
        {data.fates.untested && (
          <>
            <code>modes.recheck(model)</code> puts the untested ones to another model.
          </>
        )}
      </div>
    </>
  );
}

/** With `onChoose`, each model's rate opens its cases. */
function Rates(props: { models: Models; chosen?: number; onChoose?: (model: number) => void }) {
  const { chosen, onChoose } = props;
  return (
    <div class="models">
      {props.models.map(({ name, rate }, at) => (
        <Fragment key={name}>
          <span>
            <Breakable text={name} />
          </span>
          {onChoose ? (
            <Opens label={name} open={at === chosen} onClick={() => onChoose(at)}>
              <RateBar rate={rate} />
            </Opens>
          ) : (
            <RateBar rate={rate} />
          )}
        </Fragment>
      ))}
    </div>
  );
}

function Headline({ data }: { data: Data }) {
  const { difference, models, outcome } = data;
  const [model, toggle] = useToggle<number>();
  const change = `${points(difference.value, 1)} points`;
  const note = [
    outcome === "untested" && `${change} where all have a score`,
    `95% interval ${points(difference.low, 1)} to ${points(difference.high, 1)}`,
    count(difference.size, "shared case"),
    outcome === "no clear change" && "could be chance",
  ].filter(Boolean);
  return (
    <>
      <div class="headline">
        <Stat label={`${models.at(-1)?.name} against ${models[0]?.name}`} note={note.join(" · ")}>
          {outcome === "untested" ? "Untested" : change}
        </Stat>
        <Rates models={models} chosen={model} onChoose={toggle} />
      </div>
      {model !== undefined && <Pairs data={data} list={data.by_model[model] ?? -1} model={model} />}
    </>
  );
}

const LISTS = { broken: "Broken", fixed: "Fixed", unscored: "No score", all: "All" } as const;
type Listed = keyof typeof LISTS;

/** The tab to open on: missing evidence, then what got worse, then what got better. */
function mostTelling(data: Data): string {
  const lost = (parts: Part[]) => parts.some(({ outcome }) => outcome === "worse");
  const { new: added, grown, fixed, shrunk } = data.fates;
  const reasons = [
    ["unscored", data.outcome === "untested" && sizeOf(data, data.unscored)],
    ["nodes", lost(data.nodes)],
    ["slices", lost(data.slices)],
    ["modes", added || grown || fixed || shrunk],
    ["nodes", data.nodes.length],
    ["slices", data.slices.length],
    ["broken", sizeOf(data, data.broken)],
    ["fixed", sizeOf(data, data.fixed)],
    ["modes", data.modes.length],
  ] as const;
  return reasons.find(([, holds]) => holds)?.[0] ?? "all";
}

export function Comparison({ data }: { data: Data }) {
  const lacksScores = sizeOf(data, data.unscored) > 0;
  const opening = mostTelling(data);
  const [wanted, setTab] = useState(opening);
  const tabs: [string, string][] = [
    ["nodes", data.lacking.nodes ? "Capabilities" : `Capabilities (${data.nodes.length})`],
    ["modes", "Failure modes"],
  ];
  if (data.slices.length) tabs.push(["slices", `Slices (${data.slices.length})`]);
  if (data.metrics.length) tabs.push(["metrics", `Metrics (${data.metrics.length})`]);
  for (const name of Object.keys(LISTS) as Listed[]) {
    const label = `${LISTS[name]} (${count(sizeOf(data, data[name]))})`;
    if (name !== "unscored" || lacksScores) tabs.push([name, label]);
  }
  const tab = tabs.some(([name]) => name === wanted) ? wanted : opening;
  return (
    <>
      {data.advice ? (
        <Empty title="No accuracies to compare">{data.advice}</Empty>
      ) : (
        <Headline data={data} />
      )}
      {data.caveat && (
        <Notice tone={data.outcome === "untested" ? "warn" : "info"}>{data.caveat}</Notice>
      )}
      {data.unlike > 0 && (
        <Notice tone="warn">
          Left out: {count(data.unlike, "id")} whose question differs between the studies.
        </Notice>
      )}
      {(!data.advice || lacksScores) && (
        <Tabs label="Show" value={tab} onChange={setTab} tabs={tabs} />
      )}
      {tab === "nodes" && <Nodes data={data} />}
      {tab === "slices" && <Parts data={data} parts={data.slices} head="Where" />}
      {tab === "modes" && <FailureModes data={data} />}
      {tab === "metrics" && <Metrics data={data} />}
      {tab in LISTS && <Pairs data={data} list={data[tab as Listed]} />}
    </>
  );
}

export default defineView(Comparison, css);
