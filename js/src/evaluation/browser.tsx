import { useMemo } from "preact/hooks";
import {
  Button,
  type Case,
  CaseList,
  columnsOf,
  count,
  matches,
  SearchBox,
  Verdicts,
} from "../kit";
import type { Data, Filter } from "./types";

export const NO_FILTER: Filter = { words: "", status: null, group: null, attempt: null };

function passes(item: Case, { status, group, attempt }: Filter): boolean {
  if (attempt && (item.id !== attempt[0] || (item.repeat ?? 0) !== attempt[1])) return false;
  return (!group || columnsOf(item)[group[0]] === group[1]) && (!status || item.status === status);
}

/** How many attempts of the whole evaluation may pass a filter, words apart. */
function atMost(data: Data, { status, group, attempt }: Filter): number {
  const grouping = data.groupings.find(({ column }) => column === group?.[0]);
  const inGroup = grouping?.groups.find(({ name }) => name === group?.[1])?.attempts;
  const all = data.cases.total;
  return Math.min(attempt ? 1 : all, inGroup ?? all, status ? (data.counts[status] ?? 0) : all);
}

export function Browser(props: { data: Data; filter: Filter; onFilter: (to: Filter) => void }) {
  const { data, filter, onFilter } = props;
  const { rows, total } = data.cases;
  const held = useMemo(() => rows.filter((item) => passes(item, filter)), [rows, filter]);
  const found = held.filter((item) => matches(item, filter.words));
  const missing = Math.min(total - rows.length, atMost(data, filter) - held.length);
  const isExact = missing <= 0 || !(filter.words || (filter.status && filter.group));
  const narrowed = [filter.status, filter.group?.join(": "), filter.attempt?.[0]]
    .filter(Boolean)
    .join(", ");
  return (
    <div class="stack">
      <div class="row">
        <SearchBox
          label="Search the cases"
          value={filter.words}
          onChange={(words) => onFilter({ ...filter, words })}
        />
        <span class="small muted" aria-live="polite">
          {isExact && count(found.length + missing, "attempt")}
          {narrowed && ` (${narrowed})`}
        </span>
        {(narrowed || filter.words) && (
          <Button kind="quiet" onClick={() => onFilter(NO_FILTER)}>
            Clear filters
          </Button>
        )}
      </div>
      <CaseList
        key={JSON.stringify(filter)}
        cases={found}
        total={found.length + missing}
        uncertain={!isExact}
        query={{ ...filter }}
        data={data}
        opened={filter.attempt !== null}
        actions={(item) => <Verdicts item={item} />}
      />
    </div>
  );
}
