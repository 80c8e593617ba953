import {
  type Cases,
  CaseTabs,
  count,
  defineView,
  Empty,
  OpenRow,
  ProbeButton,
  percent,
  type Rate,
  RateBar,
  Stat,
  useHost,
} from "../kit";
import css from "./style.css";

interface Slice {
  id: string;
  name: string;
  twins: string[];
  rate: Rate;
  elsewhere: Rate;
  cases: Cases;
  others: Cases;
}

interface Data {
  model: string;
  rate: Rate;
  unscored: number;
  can_search: boolean;
  slices: Slice[];
}

function Detail({ slice, canSearch }: { slice: Slice; canSearch: boolean }) {
  const { kernel } = useHost();
  const lists = {
    "In the slice": { cases: slice.cases, query: { slice: slice.id, inside: true } },
    Elsewhere: { cases: slice.others, query: { slice: slice.id, inside: false } },
  };
  return (
    <div class="stack">
      {slice.twins.length > 0 && (
        <div class="small muted">
          Nearly the same cases, so this could be what matters: {slice.twins.join("; ")}.
        </div>
      )}
      <CaseTabs lists={lists} />
      {kernel === "ready" && (
        <div class="spread no-print">
          <span class="small muted">
            In Python: <code>pw.export(slices["{slice.id}"], "cases.csv")</code>
          </span>
          {canSearch && <ProbeButton args={{ slice: slice.id }} />}
        </div>
      )}
    </div>
  );
}

export function Slices({ data }: { data: Data }) {
  if (!data.rate.size) {
    return (
      <Empty title="No case has a score yet">
        Run <code>study.evaluate()</code> first.
      </Empty>
    );
  }
  const unscored = data.unscored ? ` ${count(data.unscored, "case")} had no score.` : "";
  if (!data.slices.length) {
    return (
      <Empty title="No slice is weaker than chance would explain">
        Among {count(data.rate.size, "scored case")}, failures do not gather under any column, word
        or count.{unscored} More cases can show smaller differences, and{" "}
        <code>study.capabilities()</code> groups cases by meaning.
      </Empty>
    );
  }
  return (
    <>
      <Stat
        label={`Where ${data.model === "model" ? "the model" : data.model} does worse`}
        note={`It gets ${percent(data.rate.value)} of all ${count(data.rate.size, "case")} right, which the upright line marks.`}
      >
        {count(data.slices.length, "weak slice")}
      </Stat>
      <div>
        {data.slices.map((slice) => (
          <OpenRow
            key={slice.id}
            name={slice.name}
            figures={
              <div class="slice-figures">
                <RateBar rate={slice.rate} baseline={data.rate.value} tone="bad" />
                <span class="small muted num">{percent(slice.elsewhere.value)} elsewhere</span>
              </div>
            }
          >
            <Detail slice={slice} canSearch={data.can_search} />
          </OpenRow>
        ))}
      </div>
      <div class="small muted">
        Each passed a test that allows for all the conditions tried. A slice shows where failures
        gather, not why. It was picked for being weak, so new cases may do a little better.
        {unscored}
      </div>
    </>
  );
}

export default defineView(Slices, css);
