import { Fragment } from "preact";
import {
  type Cases,
  CaseTabs,
  count,
  defineView,
  Empty,
  type Fate,
  FateBadge,
  OpenRow,
  type Rate,
  RateBar,
  Stat,
  Stopped,
} from "../kit";
import css from "./style.css";

interface Retrial {
  id: string;
  name: string;
  outcome: Fate;
  replayed: Rate;
  fresh: Rate;
  fresh_before: Rate;
  missing: string | null;
  has_fresh: boolean;
  cases: Record<"replayed" | "fresh" | "fresh_before", Cases>;
}

interface Data {
  before: string;
  after: string;
  modes: Retrial[];
  stopped: string | null;
}

function Figures({ mode }: { mode: Retrial }) {
  const rates = [
    ["Old cases still failing", mode.replayed, "bad"],
    ["Fresh probes failing", mode.fresh, "bad"],
    ["Those probes, before", mode.fresh_before, "neutral"],
  ] as const;
  return (
    <div class="retrial">
      <FateBadge fate={mode.outcome} />
      {rates
        .filter(([, rate]) => rate.size)
        .map(([label, rate, tone]) => (
          <Fragment key={label}>
            <span class="label small muted">{label}</span>
            <RateBar rate={rate} tone={tone} />
          </Fragment>
        ))}
      {mode.missing && <span class="note small">{mode.missing}</span>}
      {!mode.has_fresh && mode.outcome === "fixed" && (
        <span class="note small muted">No fresh probes: it may have learnt only these cases.</span>
      )}
    </div>
  );
}

function Attempts({ mode }: { mode: Retrial }) {
  const list = (part: keyof Retrial["cases"]) => ({
    cases: mode.cases[part],
    query: { mode: mode.id, part },
  });
  const lists = {
    "Old cases": list("replayed"),
    "Fresh probes": list("fresh"),
    "Those probes, before": list("fresh_before"),
  };
  return <CaseTabs lists={lists} />;
}

export function Recheck({ data }: { data: Data }) {
  if (!data.modes.length) {
    return (
      <Empty title="No failure modes to recheck">
        Find some first, with <code>study.search(budget=200)</code>.
      </Empty>
    );
  }
  const having = (outcome: Fate) => data.modes.filter((mode) => mode.outcome === outcome).length;
  const others = (["shrunk", "persisting", "untested"] as const).filter(having);
  return (
    <>
      <Stat
        label={`Modes of ${data.before}, on ${data.after}`}
        note={others.map((outcome) => `${having(outcome)} ${outcome}`).join(" · ")}
      >
        {having("fixed")} of {count(data.modes.length, "mode")} fixed
      </Stat>
      <Stopped reason={data.stopped} />
      <div>
        {data.modes.map((mode) => (
          <OpenRow key={mode.id} name={mode.name} figures={<Figures mode={mode} />}>
            {Object.values(mode.cases).some(({ total }) => total) && <Attempts mode={mode} />}
          </OpenRow>
        ))}
      </div>
      <div class="small muted">
        “Before” is {data.before}. These cases were chosen to be hard, so their rates are not
        accuracies. <code>pw.compare</code> shows what else changed.
      </div>
    </>
  );
}

export default defineView(Recheck, css);
