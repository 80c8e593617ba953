import { useMemo } from "preact/hooks";
import {
  Button,
  type Case,
  CaseList,
  type Cases,
  columnsOf,
  count,
  Empty,
  matches,
  SearchBox,
  useFetched,
  Verdicts,
} from "../kit";
import type { Data, Filter } from "./types";

export const NO_FILTER: Filter = { words: "", status: null, group: null };

function passes(item: Case, { words, status, group }: Filter): boolean {
  const inGroup = !group || columnsOf(item)[group[0]] === group[1];
  return inGroup && (!status || item.status === status) && matches(item, words);
}

/** The cases that pass a filter. Where some were left out for size, a kernel searches them all. */
function useFound(data: Data, filter: Filter): Cases & { complete: boolean } {
  const { rows, total } = data.cases;
  const filtered = Boolean(filter.words || filter.status || filter.group);
  const fetched = useFetched<Cases>(filtered && rows.length < total && filter, data);
  const local = useMemo(() => rows.filter((item) => passes(item, filter)), [rows, filter]);
  if (fetched) return { ...fetched, complete: true };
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
