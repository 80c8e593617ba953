// Rates by class, field, tool or stage. See probewidgets/views/breakdowns.py.
import {
  Breakable,
  Button,
  count,
  intervalText,
  percent,
  type Rate,
  RateBar,
  usePage,
} from "../kit";
import type { Breakdown, ChoosePart } from "./types";

const LINES_PER_PAGE = 12;

const ABOUT: Record<Breakdown["by"], string> = {
  class: "A class's failures are the attempts that miss it, and those that give it wrongly.",
  field: "A response that is not valid JSON is wrong in every field.",
  tool: "The rate is over the cases that expect the tool. Failures also count calls to it that are not expected, unless passing runs make them too.",
  stage: "A failure is the retriever's when no passage has the reference, or nearly has it.",
};
const STAGES: Record<string, string> = {
  retriever: "the passages hold the answer",
  reader: "right, when they do",
  unknown: "right, when rules cannot tell",
};
const MEASURES: Record<string, string> = { precision: "Precision", recall: "Recall", f1: "F1" };

function Compact({ rate }: { rate: Rate }) {
  if (!rate.size) return <span class="muted">no cases</span>;
  return (
    <span class="num">
      <b>{percent(rate.value)}</b>{" "}
      <span class="small muted" title="95% interval, and the number of cases">
        {intervalText(rate)} of {count(rate.size)}
      </span>
    </span>
  );
}

export function BreakdownTable({ table, onChoose }: { table: Breakdown; onChoose: ChoosePart }) {
  const { by, lines, total } = table;
  const note = total > lines.length && `evaluation.breakdown() has all ${count(total)}.`;
  const [page, pager] = usePage(lines, LINES_PER_PAGE, { note });
  const measures = Object.keys(lines[0]?.rates ?? {});
  return (
    <div class="stack">
      <table class="breakdown stacks" aria-label={`Results by ${by}`}>
        <thead>
          <tr>
            <th class="by">{by}</th>
            <th class="num">Failures</th>
            {measures.map((name) => (
              <th key={name}>{MEASURES[name] ?? "Right"}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {page.map(({ name, part, failures, rates }) => (
            <tr key={part}>
              <th scope="row">
                <Breakable text={name} />
                {by === "stage" && <span class="muted">: {STAGES[name]}</span>}
              </th>
              <td class="num" data-head="Failures">
                <Button
                  kind="quiet"
                  disabled={!failures}
                  aria-label={`${count(failures, "failure")} of ${name}`}
                  onClick={() => onChoose(part)}
                >
                  {count(failures)}
                </Button>
              </td>
              {Object.entries(rates).map(([measure, rate]) => (
                <td key={measure} data-head={MEASURES[measure] ?? "Right"}>
                  {by === "class" || !rate.size ? <Compact rate={rate} /> : <RateBar rate={rate} />}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {pager}
      <p class="small muted">{ABOUT[by]}</p>
    </div>
  );
}
