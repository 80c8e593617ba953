// A failure mode's row: its count for each model, and the cases behind each count.
import { useState } from "preact/hooks";
import { count, FateBadge, OpenRow, Opens, Tabs } from "../kit";
import { Pairs, sizeOf } from "./pairs";
import { Trend } from "./trend";
import type { Data, Movement } from "./types";

export function ModeRow({ data, mode, most }: { data: Data; mode: Movement; most: number }) {
  const unscored = sizeOf(data, mode.unscored);
  // Each model's failures, then the cases with no score.
  const lists = [...mode.cases, mode.unscored];
  const labels = [
    ...mode.counts.map((n, at) => `${data.models[at]?.name} (${count(n)})`),
    `No score (${count(unscored)})`,
  ];
  const filled = lists.flatMap((list, at) => (sizeOf(data, list) ? at : []));
  const [chosen, setChosen] = useState<number>();
  const [open, setOpen] = useState(false);
  const latest = mode.counts.findLastIndex(Boolean);
  const shown = filled.find((at) => at === chosen) ?? (latest < 0 ? mode.cases.length : latest);
  const opener = (at: number, text: string) =>
    filled.includes(at) ? (
      <Opens
        label={labels[at]}
        open={open && shown === at}
        onClick={() => {
          setOpen(!open || shown !== at);
          setChosen(at);
        }}
      >
        {text}
      </Opens>
    ) : (
      text
    );
  const others = mode.fate === "fixed" ? mode.still_failing : 0;
  const remarks = [
    others && `${count(others, "case now fails", "cases now fail")} in another way`,
    mode.fate === "moved" && "all on other cases",
    unscored && opener(mode.cases.length, `${count(unscored)} with no score`),
    mode.unchecked && `${count(mode.unchecked)} not checked`,
  ].filter(Boolean);
  const figures = (
    <div class="course">
      <FateBadge fate={mode.fate} />
      {latest >= 0 ? <Trend counts={mode.counts} most={most} /> : <span />}
      <span class="num">
        {latest >= 0 && mode.counts.map((n, at) => [at > 0 && " → ", opener(at, count(n))])}
      </span>
      {remarks.length > 0 && (
        <span class="remarks small muted">
          {remarks.map((each, at) => [at > 0 && " · ", each])}
        </span>
      )}
    </div>
  );
  return (
    <OpenRow name={mode.name} figures={figures} state={[open, setOpen]}>
      {filled.length > 0 && (
        <>
          <Tabs
            label="Whose failures"
            value={String(shown)}
            onChange={(at) => setChosen(Number(at))}
            tabs={filled.map((at) => [String(at), labels[at] ?? ""] as const)}
          />
          <Pairs
            data={data}
            list={lists[shown] ?? -1}
            model={Math.min(shown, mode.cases.length - 1)}
          />
        </>
      )}
    </OpenRow>
  );
}
