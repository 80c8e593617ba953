// Further metrics, and how steady the repeats are. See probewidgets/views/measures.py.
import { CaseList, OpenRow, type Rate, RateBar, Verdicts } from "../kit";
import { NO_FILTER } from "./browser";
import type { Data } from "./types";

export interface Measure {
  kind: "metric" | "repeats";
  name: string;
  rate: Rate;
  total: number;
  /** The places in `cases.rows` of the attempts that had room. A kernel gives the rest. */
  held: number[];
}

const CONSISTENCY: Record<string, string> = {
  always: "Cases that pass every repeat",
  sometimes: "Cases that pass some repeats",
  never: "Cases that pass no repeat",
  untested: "Cases with too few scores to tell",
};

export function Measures({ data }: { data: Data }) {
  if (!data.measures.length) return null;
  return (
    <section aria-label="Metrics and repeats">
      {data.measures.map(({ kind, name, rate, total, held }) => (
        <OpenRow
          key={kind + name}
          name={kind === "metric" ? name : (CONSISTENCY[name] ?? name)}
          figures={<RateBar rate={rate} />}
        >
          {total > 0 && (
            <>
              {kind === "metric" && <p class="small muted">The lowest scores come first.</p>}
              <CaseList
                cases={held.flatMap((place) => data.cases.rows[place] ?? [])}
                total={total}
                query={{ ...NO_FILTER, measure: [kind, name] }}
                data={data}
                actions={(item) => <Verdicts item={item} />}
              />
            </>
          )}
        </OpenRow>
      ))}
    </section>
  );
}
