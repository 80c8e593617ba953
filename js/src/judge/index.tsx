import { Fragment } from "preact";
import { defineView, Notice, OpenRow, type Rate, RateBar, Stat } from "../kit";
import css from "./style.css";

interface Row {
  name: string;
  /** False for the examples of one label. */
  main: boolean;
  /** The judge's comes first. */
  rates: (Rate & { who: string })[];
}

interface Data {
  name: string;
  learned: string;
  conclusions: string[];
  is_better: boolean;
  rows: Row[];
}

function Rates({ rates }: Pick<Row, "rates">) {
  return (
    <div class="rivals">
      {rates.map((rate, at) => (
        <Fragment key={rate.who}>
          <span class={at ? "muted" : undefined}>{rate.who}</span>
          <RateBar rate={rate} tone={at ? "neutral" : "info"} />
        </Fragment>
      ))}
    </div>
  );
}

export function Judge({ data }: { data: Data }) {
  const labels = data.rows.filter((row) => !row.main);
  return (
    <>
      <Stat label="Judge" note={data.learned}>
        {data.name}
      </Stat>
      <Notice tone={data.is_better ? "info" : "warn"}>
        {data.conclusions.map((text) => (
          <div key={text}>{text}</div>
        ))}
      </Notice>
      {data.rows
        .filter((row) => row.main)
        .map((row) => (
          <div key={row.name} class="stack">
            <h3>{row.name}</h3>
            <Rates rates={row.rates} />
          </div>
        ))}
      {labels.length > 0 && (
        <div>
          <h3>Among the examples of each label</h3>
          {labels.map(({ name, rates }) => (
            <OpenRow key={name} name={name} figures={rates[0] && <RateBar rate={rates[0]} />}>
              <Rates rates={rates} />
            </OpenRow>
          ))}
        </div>
      )}
      <div class="small muted">
        Each figure is agreement on questions that were held out of training. An unsure verdict
        counts as a miss.
      </div>
    </>
  );
}

export default defineView(Judge, css);
