import { useState } from "preact/hooks";
import {
  Axes,
  Button,
  type Case,
  CaseList,
  type Cases,
  count,
  defineView,
  Empty,
  HelperIsModel,
  intervalText,
  line,
  MadeBy,
  type Maker,
  matches,
  Notice,
  Progress,
  percent,
  type Rate,
  RateBar,
  SearchBox,
  Select,
  Stat,
  Stopped,
  scale,
  usePage,
  useWidth,
} from "../kit";
import css from "./style.css";

export interface Data {
  model: string;
  source: string;
  budget: number | null;
  running: boolean;
  stopped: string | null;
  rate: Rate;
  /** The number of failures after each case. */
  found: number[];
  entropy: number | null;
  coverage: number | null;
  judged: number;
  helper_is_model: boolean;
  topics_by: Maker;
  topics: { name: string; failures: number; rate: Rate; rows: number; failed_rows: number }[];
  /** Rows are attempts, of which a case may have several. */
  failed_rows: number;
  /** `_topic` is a place in `topics`. */
  cases: Cases<Case & { _topic: number; _failed: boolean }>;
}

const HEIGHT = 210;
const TOPICS_PER_PAGE = 7;

function Headline({ data }: { data: Data }) {
  const { rate, topics } = data;
  const unscored = data.found.length - rate.size;
  const failing = topics.filter((topic) => topic.failures).length;
  return (
    <div class="stats">
      <Stat
        label={`Failures of ${data.model}`}
        note={`in ${count(rate.size, "scored case")}${unscored ? `; ${count(unscored)} more got no score` : ""}`}
      >
        {count(data.found.at(-1) ?? 0)}
      </Stat>
      <Stat label="Failure rate" note={`95% interval ${intervalText(rate)}`}>
        {percent(rate.value)}
      </Stat>
      {data.entropy !== null && (
        <Stat
          label="Topic entropy"
          note={`failures in ${failing} of ${count(topics.length, "topic")}`}
        >
          {data.entropy.toFixed(2)} bits
        </Stat>
      )}
      {data.coverage !== null && (
        <Stat label="Embedding coverage" note="from 0 (all alike) to 1 (unrelated)">
          {data.coverage.toFixed(2)}
        </Stat>
      )}
    </div>
  );
}

function Growth({ data }: { data: Data }) {
  const [ref, width] = useWidth(360);
  const { found } = data;
  const total = found.at(-1) ?? 0;
  const box = { left: 36, right: width - 14, bottom: HEIGHT - 36 };
  const reach = Math.max(found.length, (data.running && data.budget) || 0);
  const x = scale([0, reach], [box.left, box.right], width / 70, 1);
  const y = scale([0, Math.max(total, 5)], [box.bottom, 10], 5, 1);
  const label = `${count(total, "failure")} after ${count(found.length, "case")}`;
  return (
    <section ref={ref} class="growth">
      <h3>Failures found</h3>
      <svg width={width} height={HEIGHT} role="img" aria-label={label}>
        <Axes x={x} y={y} box={box} xTitle="Cases asked" yText={(value) => count(value)} />
        <path d={line([0, ...found].map((failures, at) => [x(at), y(failures)] as const))} />
      </svg>
    </section>
  );
}

function Topics(props: { data: Data; chosen?: number; onChoose: (topic?: number) => void }) {
  const { data, chosen } = props;
  const [rows, pager] = usePage([...data.topics.entries()], TOPICS_PER_PAGE);
  return (
    <section class="stack topics">
      <table class="stacks" aria-label="Failures by topic">
        <thead>
          <tr>
            <th>
              Topic <MadeBy maker={data.topics_by} />
            </th>
            <th class="num">Failures</th>
            <th>Failure rate</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(([place, topic]) => (
            <tr key={topic.name}>
              <th scope="row">
                <Button
                  kind="quiet"
                  aria-pressed={place === chosen}
                  onClick={() => props.onChoose(place === chosen ? undefined : place)}
                >
                  {topic.name}
                </Button>
              </th>
              <td class="num" data-head="Failures">
                {count(topic.failures)}
              </td>
              <td>
                <RateBar rate={topic.rate} tone="bad" />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {pager}
    </section>
  );
}

function Found({ data, topic }: { data: Data; topic?: number }) {
  const [query, setQuery] = useState("");
  const [which, setWhich] = useState("all");
  const { rows, total } = data.cases;
  const failures = which === "failures";
  const held = rows.filter(
    (row) => (topic ?? row._topic) === row._topic && (!failures || row._failed),
  );
  const shown = held.filter((row) => matches(row, query));
  const whole = data.topics[topic ?? -1] ?? { rows: total, failed_rows: data.failed_rows };
  const missing = (failures ? whole.failed_rows : whole.rows) - held.length;
  return (
    <>
      <div class="row">
        <SearchBox label="Search the cases" value={query} onChange={setQuery} />
        <Select
          label="Show"
          value={which}
          options={[
            ["all", "all, failures first"],
            ["failures", "failures only"],
          ]}
          onChange={setWhich}
        />
        {topic !== undefined && <span class="muted">in {data.topics[topic]?.name}</span>}
      </div>
      <CaseList
        key={`${topic} ${which} ${query}`}
        cases={shown}
        total={shown.length + missing}
        query={{ topic: topic ?? null, failures, words: query }}
        data={data}
        pageSize={6}
      />
    </>
  );
}

export function Discovery({ data }: { data: Data }) {
  const [chosen, setChosen] = useState<string>();
  // Topics change places as failures come in, so the choice is kept by name.
  const place = data.topics.findIndex(({ name }) => name === chosen);
  const topic = place < 0 ? undefined : place;
  const asked = data.found.length;
  return (
    <>
      {asked > 0 && <Headline data={data} />}
      {data.running && <Progress label="Asking" done={asked} total={data.budget ?? asked} />}
      <Stopped reason={data.stopped} />
      {data.judged > 0 && (
        <Notice>
          A judge graded {count(data.judged, "case")} by the rubric, as there is no reference.
        </Notice>
      )}
      {data.helper_is_model && <HelperIsModel />}
      {asked > 0 && (
        <>
          <p class="small muted">
            These cases were {data.source}, so their failure rate is not the model's error rate.
          </p>
          <div class="panels">
            <Growth data={data} />
            {data.topics.length > 0 && (
              <Topics
                data={data}
                chosen={topic}
                onChoose={(to) => setChosen(data.topics[to ?? -1]?.name)}
              />
            )}
          </div>
          <Found data={data} topic={topic} />
        </>
      )}
      {!asked && !data.running && (
        <Empty title="No case was asked">
          Try <code>study.discover(budget=50, strategy="topics")</code>.
        </Empty>
      )}
    </>
  );
}

export default defineView(Discovery, css);
