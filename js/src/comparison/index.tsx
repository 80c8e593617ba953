import { Fragment } from "preact";
import { useState } from "preact/hooks";
import {
  ActionButton,
  Badge,
  count,
  DifferenceBar,
  defineView,
  Empty,
  FateBadge,
  Notice,
  OpenRow,
  percent,
  points,
  RateBar,
  Stat,
  Tabs,
} from "../kit";
import { BothWays, Pairs, sizeOf } from "./pairs";
import css from "./style.css";
import { Trend } from "./trend";
import type { Change, Data, Movement, Part } from "./types";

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

function Course({ mode, most }: { mode: Movement; most: number }) {
  const counted = mode.counts.some(Boolean);
  return (
    <div class="course">
      <FateBadge fate={mode.fate} />
      {counted ? <Trend counts={mode.counts} most={most} /> : <span />}
      <span class="num">
        {counted && mode.counts.join(" → ")}
        {mode.fate === "fixed" && mode.still_failing > 0 && (
          <div class="small muted">{count(mode.still_failing)} now fail in another way</div>
        )}
        {mode.fate === "moved" && <div class="small muted">all on other cases</div>}
        {mode.unscored > 0 && <div class="small muted">{count(mode.unscored)} with no score</div>}
        {mode.unchecked > 0 && <div class="small muted">{count(mode.unchecked)} not checked</div>}
      </span>
    </div>
  );
}

function Modes({ data }: { data: Data }) {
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
          <OpenRow key={index} name={mode.name} figures={<Course {...{ mode, most }} />}>
            {sizeOf(data, mode.cases) > 0 && <Pairs data={data} list={mode.cases} />}
          </OpenRow>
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

function Rates({ models }: Pick<Data, "models">) {
  return (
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
  );
}

function Headline({ data: { difference, models, outcome } }: { data: Data }) {
  const change = `${points(difference.value, 1)} points`;
  const note = [
    outcome === "untested" && `${change} where all have a score`,
    `95% interval ${points(difference.low, 1)} to ${points(difference.high, 1)}`,
    count(difference.size, "shared case"),
    outcome === "no clear change" && "could be chance",
  ].filter(Boolean);
  return (
    <div class="headline">
      <Stat label={`${models.at(-1)?.name} against ${models[0]?.name}`} note={note.join(" · ")}>
        {outcome === "untested" ? "Untested" : change}
      </Stat>
      <Rates models={models} />
    </div>
  );
}

const LISTS = { broken: "Broken", fixed: "Fixed", unscored: "No score", all: "All" } as const;
type Listed = keyof typeof LISTS;

export function Comparison({ data }: { data: Data }) {
  const lacksScores = sizeOf(data, data.unscored) > 0;
  const opening = data.nodes.length ? "nodes" : data.lacking.modes ? "broken" : "modes";
  const [wanted, setTab] = useState(
    lacksScores && data.outcome === "untested" ? "unscored" : opening,
  );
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
      {tab === "modes" && <Modes data={data} />}
      {tab === "metrics" && <Metrics data={data} />}
      {tab in LISTS && <Pairs data={data} list={data[tab as Listed]} />}
    </>
  );
}

export default defineView(Comparison, css);
