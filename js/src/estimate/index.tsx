import { useState } from "preact/hooks";
import {
  CaseList,
  count,
  defineView,
  Empty,
  FigureTable,
  HeldCases,
  intervalText,
  Notice,
  OpenRow,
  Progress,
  percent,
  RateBar,
  Select,
  Stat,
  Tabs,
  usePage,
} from "../kit";
import { Band } from "./band";
import css from "./style.css";
import type { Data, Point } from "./types";

const PER_PAGE = 10;

const margin = (low: number, high: number) => `±${(50 * (high - low)).toFixed(1)}`;

function Headline({ data, last }: { data: Data; last: Point }) {
  const exact = last.size === data.total;
  const unscored = data.asked - last.size;
  return (
    <div class="stats">
      <Stat
        label={data.model ?? "Accuracy"}
        note={exact ? "exact: every case has a score" : `95% interval ${intervalText(last)}`}
      >
        {percent(last.value, 1)}
      </Stat>
      <Stat
        label="Scored cases"
        note={`of ${count(data.total)}${unscored > 0 ? `; ${count(unscored)} more got no score` : ""}`}
      >
        {count(last.size)}
      </Stat>
      {exact || (
        <Stat label="Margin, in points" note={`random sample: ${margin(...last.random)}`}>
          {margin(last.low, last.high)}
        </Stat>
      )}
    </div>
  );
}

function Picks({ data }: { data: Data }) {
  const [status, setStatus] = useState("all");
  const { rows, total } = data.cases;
  const statuses = Object.keys(data.counts);
  const shown = rows.filter((row) => status === "all" || row.status === status);
  return (
    <div class="stack">
      <div class="spread">
        <Select label="Status" value={status} options={["all", ...statuses]} onChange={setStatus} />
        <span class="small muted">
          Picked by {data.guide}
          {data.paper && ", with the paper's method"}.
        </span>
      </div>
      <CaseList
        key={status}
        label="Picks"
        cases={shown}
        total={data.counts[status] ?? total}
        query={{ status: status === "all" ? null : status }}
        data={data}
        pageSize={5}
      />
    </div>
  );
}

function Ranking({ data, last }: { data: Data; last: Point }) {
  const own = { name: data.model ?? "This model", rate: last, cases: data.cases };
  const models = [own, ...data.earlier].sort((a, b) => b.rate.value - a.rate.value);
  const [page, pager] = usePage(models, PER_PAGE, { first: models.indexOf(own) });
  return (
    <div class="stack">
      <section class="ranking" aria-label="Accuracy of each model">
        {page.map((model) => {
          const isExact = model.rate.size === data.total;
          const tone = model === own ? "info" : "neutral";
          const figures = (
            <RateBar rate={model.rate} baseline={last.value} tone={tone} exact={isExact} />
          );
          return (
            <div key={model.name} aria-current={model === own}>
              <OpenRow name={model.name + (model === own ? " (estimated)" : "")} figures={figures}>
                <HeldCases cases={model.cases} query={model === own ? {} : { model: model.name }} />
              </OpenRow>
            </div>
          );
        })}
      </section>
      {pager}
    </div>
  );
}

function Steps({ trace }: { trace: Point[] }) {
  return (
    <FigureTable
      label="The estimate as the cases came in"
      heads={["Cases", "Estimate", "95% interval", "A random sample's"]}
      rows={trace.map((point) => [
        count(point.size),
        percent(point.value, 1),
        intervalText(point),
        intervalText({ ...point, low: point.random[0], high: point.random[1] }),
      ])}
    />
  );
}

function Details({ data, last }: { data: Data; last: Point }) {
  const [tab, setTab] = useState("cases");
  const tabs: [string, string][] = [
    ["cases", "Cases"],
    ["steps", "Steps"],
  ];
  if (data.earlier.length) tabs.push(["models", `Earlier models (${count(data.earlier.length)})`]);
  return (
    <>
      <Tabs label="Show" tabs={tabs} value={tab} onChange={setTab} />
      {tab === "cases" && <Picks data={data} />}
      {tab === "steps" && <Steps trace={data.trace} />}
      {tab === "models" && <Ranking data={data} last={last} />}
    </>
  );
}

export function Estimate({ data }: { data: Data }) {
  const last = data.trace.at(-1);
  // The first few answers would raise alarms that the next ones take back.
  const notices = data.running ? [] : [...(data.stopped ? [data.stopped] : []), ...data.warnings];
  return (
    <>
      {last && <Headline data={data} last={last} />}
      {data.running && (
        <Progress label="Asking" done={data.asked} total={data.budget ?? data.total} />
      )}
      {notices.map((text) => (
        <Notice key={text} tone="warn">
          {text}
        </Notice>
      ))}
      {last && <Band data={data} last={last} />}
      {last && !data.running && <Details data={data} last={last} />}
      {!last && !data.running && (
        <Empty title="No case has a score yet">
          Run <code>study.estimate(budget=60)</code>, or <code>tell</code> the sampler some scores.
        </Empty>
      )}
      {!last && data.asked > 0 && <Picks data={data} />}
    </>
  );
}

export default defineView(Estimate, css);
