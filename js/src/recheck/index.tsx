import { useState } from "preact/hooks";
import { FATE_TONES, type Fate } from "../comparison/types";
import {
  Badge,
  Button,
  CaseList,
  type Cases,
  count,
  defineView,
  Empty,
  Notice,
  type Rate,
  RateBar,
  Stat,
} from "../kit";
import css from "./style.css";

interface Retrial {
  id: string;
  name: string;
  outcome: Fate;
  replayed: Rate;
  fresh: Rate;
  fresh_before: Rate;
  cases: Cases;
}

interface Data {
  before: string;
  after: string;
  modes: Retrial[];
  stopped: string | null;
}

function Row({ mode, before }: { mode: Retrial; before: string }) {
  const [open, setOpen] = useState(false);
  const rates = [
    ["Old cases still failing", mode.replayed],
    ["Fresh probes failing", mode.fresh],
    [`… and on ${before}`, mode.fresh_before],
  ] as const;
  return (
    <li class="stack">
      <div class="retrial">
        <div class="row">
          <Badge tone={FATE_TONES[mode.outcome]}>{mode.outcome}</Badge>
          <Button kind="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
            {mode.name}
          </Button>
        </div>
        <div>
          {rates
            .filter(([, rate]) => rate.size)
            .map(([label, rate]) => (
              <div key={label} class="figures">
                <span class="small muted clip">{label}</span>
                <RateBar rate={rate} tone={rate === mode.fresh_before ? "neutral" : "bad"} />
              </div>
            ))}
        </div>
      </div>
      {open && <CaseList cases={mode.cases.rows} total={mode.cases.total} />}
    </li>
  );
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
      {data.stopped && <Notice tone="warn">Stopped early. {data.stopped}</Notice>}
      <ul class="retrials">
        {data.modes.map((mode) => (
          <Row key={mode.id} mode={mode} before={data.before} />
        ))}
      </ul>
      <div class="small muted">
        These cases were chosen to be hard, so their rates are not accuracies.{" "}
        <code>pw.compare</code> shows what else changed.
      </div>
    </>
  );
}

export default defineView(Recheck, css);
