import { Fragment } from "preact";
import { useState } from "preact/hooks";
import {
  Badge,
  Button,
  CaseList,
  count,
  defineView,
  Empty,
  Notice,
  RateBar,
  Stat,
  StatusBadge,
  Tabs,
} from "../kit";
import { DifferenceBar, points, Trend } from "./marks";
import css from "./style.css";
import { type Data, FATE_TONES } from "./types";

function Pairs({ data, ids, total }: { data: Data; ids: string[]; total: number }) {
  const wanted = new Set(ids);
  return (
    <CaseList
      label={`Attempts of ${data.models.at(-1)?.name}`}
      cases={data.cases.filter((item) => wanted.has(item.id))}
      total={total}
      actions={(item) =>
        item.earlier.map((attempt, index) => (
          <div key={data.models[index]?.name} class="earlier">
            <div class="row small muted">
              {data.models[index]?.name} <StatusBadge status={attempt.status} />
            </div>
            <div class="text">{attempt.response}</div>
          </div>
        ))
      }
    />
  );
}

function Nodes({ data }: { data: Data }) {
  const [open, setOpen] = useState<string>();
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
    <table>
      <thead>
        <tr>
          <th>Capability</th>
          <th>Change in points, with its 95% interval</th>
        </tr>
      </thead>
      <tbody>
        {data.nodes.map(({ id, name, difference, ids, flipped }) => (
          <Fragment key={id}>
            <tr>
              <td>
                <Button
                  kind="quiet"
                  aria-expanded={open === id}
                  onClick={() => setOpen(open === id ? undefined : id)}
                >
                  {name}
                </Button>
              </td>
              <td>
                <DifferenceBar difference={difference} reach={reach} />
              </td>
            </tr>
            {open === id && (
              <tr>
                <td colSpan={2} class="opened">
                  <Pairs data={data} ids={ids} total={flipped} />
                </td>
              </tr>
            )}
          </Fragment>
        ))}
      </tbody>
    </table>
  );
}

function Modes({ data }: { data: Data }) {
  const [open, setOpen] = useState<number>();
  if (data.lacking.modes) return <Empty title="Not grouped yet">{data.lacking.modes}</Empty>;
  if (!data.modes.length)
    return <Empty title="No failure modes">None of the models has failures to group.</Empty>;
  const most = Math.max(1, ...data.modes.flatMap((mode) => mode.counts));
  const total = Object.values(data.fates).reduce((sum, modes) => sum + modes, 0);
  return (
    <>
      <table>
        <thead>
          <tr>
            <th>Failure mode</th>
            <th>Change</th>
            <th colSpan={2}>Failures, from first model to last</th>
          </tr>
        </thead>
        <tbody>
          {data.modes.map((mode, index) => (
            <Fragment key={index}>
              <tr>
                <td>
                  <Button
                    kind="quiet"
                    aria-expanded={open === index}
                    onClick={() => setOpen(open === index ? undefined : index)}
                  >
                    {mode.name}
                  </Button>
                </td>
                <td>
                  <Badge tone={FATE_TONES[mode.fate]}>{mode.fate}</Badge>
                </td>
                <td class={`tone-${FATE_TONES[mode.fate]}`}>
                  {mode.total > 0 && <Trend counts={mode.counts} most={most} />}
                </td>
                <td class="num">
                  {mode.total > 0 && mode.counts.join(" → ")}
                  {mode.fate === "fixed" && mode.still_failing > 0 && (
                    <div class="small muted">
                      {count(mode.still_failing)} now fail in another way
                    </div>
                  )}
                </td>
              </tr>
              {open === index && (
                <tr>
                  <td colSpan={4} class="opened">
                    <Pairs data={data} ids={mode.ids} total={mode.total} />
                  </td>
                </tr>
              )}
            </Fragment>
          ))}
        </tbody>
      </table>
      <div class="small muted">
        Counts are of cases that every model answered.{" "}
        {total > data.modes.length &&
          `${count(total - data.modes.length, "more mode")} in modes(). `}
        {data.fates.untested && (
          <>
            <code>modes.recheck(model)</code> puts the untested ones to another model.
          </>
        )}
      </div>
    </>
  );
}

export function Comparison({ data }: { data: Data }) {
  const [tab, setTab] = useState(data.nodes.length ? "nodes" : "modes");
  const { difference, flips, models } = data;
  const flipped = (kind: "fixed" | "broken") => (
    <Pairs
      key={kind}
      data={data}
      total={flips[kind]}
      ids={data.cases.filter((item) => item.change === kind).map((item) => item.id)}
    />
  );
  const clear = difference.low > 0 || difference.high < 0;
  return (
    <>
      {data.advice ? (
        <Empty title="No accuracies to compare">{data.advice}</Empty>
      ) : (
        <div class="headline">
          <Stat
            label={`${models.at(-1)?.name} against ${models[0]?.name}`}
            note={`95% interval ${points(difference.low)} to ${points(difference.high)} · ${count(difference.size, "shared case")}${clear ? "" : " · could be chance"}`}
          >
            {points(difference.value)} points
          </Stat>
          <div class="models">
            {models.map(({ name, rate }) => (
              <Fragment key={name}>
                <span class="clip">{name}</span>
                <RateBar rate={rate} />
              </Fragment>
            ))}
          </div>
        </div>
      )}
      {data.unlike > 0 && (
        <Notice tone="warn">
          Left out: {count(data.unlike, "id")} whose question differs between the studies.
        </Notice>
      )}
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
      {tab === "nodes" && <Nodes data={data} />}
      {tab === "modes" && <Modes data={data} />}
      {(tab === "broken" || tab === "fixed") && flipped(tab)}
    </>
  );
}

export default defineView(Comparison, css);
