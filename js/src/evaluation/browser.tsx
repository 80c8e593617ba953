import { useMemo } from "preact/hooks";
import { Button, CaseList, columnsOf, count, matches, SearchBox, Verdicts } from "../kit";
import { cellName } from "./matrix";
import type { Attempt, Data, Filter } from "./types";

export const NO_FILTER: Filter = {
  words: "",
  status: null,
  part: null,
  group: null,
  attempt: null,
};

/** The name of a cell or of a line, and how many attempts it opens. */
function partOf({ matrix, breakdowns }: Data, part: string): [name: string, size: number] {
  const cell = matrix?.cells.find(([a, b]) => part === `cell ${a} ${b}`);
  if (matrix && cell) return [cellName(matrix, cell), cell[2]];
  const line = breakdowns.flatMap(({ lines }) => lines).find((each) => each.part === part);
  return line ? [`failures of ${line.name}`, line.failures] : ["an empty cell", 0];
}

function passes(item: Attempt, { status, group, attempt, part }: Filter): boolean {
  if (part && !item._parts?.includes(part)) return false;
  if (attempt && (item.id !== attempt[0] || (item.repeat ?? 0) !== attempt[1])) return false;
  return (!group || columnsOf(item)[group[0]] === group[1]) && (!status || item.status === status);
}

/** How many attempts of the whole evaluation may pass a filter, words apart. */
function atMost(data: Data, { status, group, attempt, part }: Filter): number {
  const grouping = data.groupings.find(({ column }) => column === group?.[0]);
  const inGroup = grouping?.groups.find(({ name }) => name === group?.[1])?.attempts;
  const all = part ? partOf(data, part)[1] : data.cases.total;
  return Math.min(attempt ? 1 : all, inGroup ?? all, status ? (data.counts[status] ?? 0) : all);
}

export function Browser(props: { data: Data; filter: Filter; onFilter: (to: Filter) => void }) {
  const { data, filter, onFilter } = props;
  const { rows, total } = data.cases;
  const held = useMemo(() => rows.filter((item) => passes(item, filter)), [rows, filter]);
  const found = held.filter((item) => matches(item, filter.words));
  const missing = Math.min(total - rows.length, atMost(data, filter) - held.length);
  const isCrossed = [filter.status, filter.group, filter.part].filter(Boolean).length > 1;
  const isExact = missing <= 0 || !(filter.words || isCrossed);
  const part = filter.part && partOf(data, filter.part)[0];
  const narrowed = [filter.status, part, filter.group?.join(": "), filter.attempt?.[0]]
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
