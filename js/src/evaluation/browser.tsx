import { useEffect, useMemo, useState } from "preact/hooks";
import {
  Button,
  type Case,
  CaseList,
  type Cases,
  count,
  Empty,
  matches,
  SearchBox,
  useHost,
} from "../kit";
import type { Data, Filter } from "./types";
import { Verdicts } from "./verdicts";

export const NO_FILTER: Filter = { words: "", status: null, group: null };
const TYPING_PAUSE_MS = 250;

function passes(item: Case, { words, status, group }: Filter): boolean {
  const columns: Record<string, string | undefined> = {
    ...item.extra,
    task: item.task,
    capability: item.capability,
  };
  const inGroup = !group || columns[group[0]] === group[1];
  return inGroup && (!status || item.status === status) && matches(item, words);
}

/** The cases that pass a filter. Where some were left out for size, a kernel searches them all. */
function useFound(data: Data, filter: Filter): Cases & { complete: boolean } {
  const { kernel, act } = useHost();
  const { rows, total } = data.cases;
  const filtered = Boolean(filter.words || filter.status || filter.group);
  const ask = kernel === "ready" && filtered && rows.length < total;
  const [answer, setAnswer] = useState<{ filter: Filter; cases: Cases }>();
  // An edit changes `data`, and with it the answer.
  useEffect(() => {
    if (!ask) return;
    const timer = setTimeout(async () => {
      const cases = await act<Cases>("find", filter);
      if (cases) setAnswer({ filter, cases });
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [ask, act, filter, data]);
  const local = useMemo(() => rows.filter((item) => passes(item, filter)), [rows, filter]);
  if (ask && answer?.filter === filter) return { ...answer.cases, complete: true };
  if (!filtered) return { rows, total, complete: true };
  return { rows: local, total: local.length, complete: rows.length === total };
}

export function Browser(props: { data: Data; filter: Filter; onFilter: (to: Filter) => void }) {
  const { data, filter, onFilter } = props;
  const found = useFound(data, filter);
  const narrowed = [filter.status, filter.group?.join(": ")].filter(Boolean).join(", ");
  return (
    <div class="stack">
      <div class="row">
        <SearchBox
          label="Search the cases"
          value={filter.words}
          onChange={(words) => onFilter({ ...filter, words })}
        />
        <span class="small muted" aria-live="polite">
          {count(found.total, "attempt")}
          {narrowed && ` (${narrowed})`}
          {found.complete ||
            `, among the ${count(data.cases.rows.length)} of ${count(data.cases.total)} in this page`}
        </span>
        {(narrowed || filter.words) && (
          <Button kind="quiet" onClick={() => onFilter(NO_FILTER)}>
            Clear filters
          </Button>
        )}
      </div>
      {found.total ? (
        <CaseList
          key={JSON.stringify(filter)}
          cases={found.rows}
          total={found.total}
          actions={(item) => <Verdicts item={item} />}
        />
      ) : (
        <Empty title="No case matches">Try fewer words, or clear the filters.</Empty>
      )}
    </div>
  );
}
