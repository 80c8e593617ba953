import { useMemo, useRef, useState } from "preact/hooks";
import { Button, count, defineView, Empty, keyOf, SearchBox, Select, useHost } from "../kit";
import { arrange, type Board, BoardContext, colours, useBoard } from "./board";
import { Card } from "./card";
import { Caveats } from "./evidence";
import { FailureList } from "./failures";
import { choose, filtersOf, ORDERS } from "./filters";
import { FailureMap } from "./map";
import { DefineForm, Figures, History, LikelyMerges, Notices, Selection } from "./panels";
import css from "./style.css";
import type { Data } from "./types";

const PAGE = 10;

function Undoing() {
  const { data } = useBoard();
  const { act } = useHost();
  return (["Undo", "Redo"] as const).map((verb) => {
    const edit = verb === "Undo" ? data.undo : data.redo;
    return (
      <Button
        key={verb}
        aria-disabled={edit === null}
        title={data.history.find(({ number }) => number === edit)?.text}
        onClick={() => edit !== null && act(verb.toLowerCase(), { edit })}
      >
        {verb}
      </Button>
    );
  });
}

/** It sits on the card that was selected last, where the user is looking. */
function MergeBar(props: { into: string; others: string[]; onDone: () => void }) {
  const { into, others, onDone } = props;
  const { edit } = useBoard();
  return (
    <div class="row merge-bar no-print">
      {others.length ? (
        <Button
          kind="primary"
          onClick={async () => (await edit("merge", { into, others })) && onDone()}
        >
          Merge {others.join(", ")} into {into}
        </Button>
      ) : (
        <span>Select other cards to merge them into {into}.</span>
      )}
      <Button onClick={onDone}>Cancel</Button>
    </div>
  );
}

function Cards() {
  const { data, failures, membersOf, cases, editable } = useBoard();
  const { select } = useHost();
  const [query, setQuery] = useState("");
  const [order, setOrder] = useState("most telling");
  const [wantedFilter, setFilter] = useState("all");
  const [limit, setLimit] = useState(PAGE);
  const [ticked, setTicked] = useState<string[]>([]);
  const [lit, setLit] = useState<string>();
  const [history, setHistory] = useState(false);
  const [defining, setDefining] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const filters = filtersOf(data.modes);
  const filter = filters.includes(wantedFilter) ? wantedFilter : "all";
  const casesOf = ({ id }: { id: string }) =>
    membersOf(id).flatMap(({ key }) => cases.get(key) ?? []);
  const shown = choose(data.modes, { filter, order, query }, casesOf);
  const [into, ...others] = ticked.filter((id) => data.modes.some((mode) => mode.id === id));
  const loose = membersOf();
  function tick(ids: string[]) {
    setTicked(ids);
    select(ids.flatMap((id) => membersOf(id)).map(({ ref }) => ref));
  }
  function goTo(id: string) {
    const at = data.modes.findIndex((mode) => mode.id === id);
    setQuery("");
    setFilter(data.modes[at]?.dismissed ? "dismissed" : "all");
    setLimit(order === "most telling" ? Math.max(limit, at + 1) : data.modes.length);
    requestAnimationFrame(() =>
      list.current?.querySelector<HTMLElement>(`[aria-label="Select ${id}"]`)?.focus(),
    );
  }
  return (
    <>
      {failures.length > 0 ? <Figures /> : null}
      <Notices />
      {failures.length > 2 && <FailureMap lit={lit} onMode={goTo} />}
      <Selection />
      <div class="row no-print">
        <SearchBox label="Search modes and cases" value={query} onChange={setQuery} />
        <Select label="Show" value={filter} options={filters} onChange={setFilter} />
        <Select label="Sort" value={order} options={Object.keys(ORDERS)} onChange={setOrder} />
        <span class="row undoing">
          {editable && (
            <Button aria-expanded={defining} onClick={() => setDefining(!defining)}>
              Define a mode
            </Button>
          )}
          {editable && <Undoing />}
          <Button class="history" aria-pressed={history} onClick={() => setHistory(!history)}>
            History
          </Button>
        </span>
      </div>
      <p class="sr-only" role="status">
        {data.history.find(({ number }) => number === data.undo)?.text}
      </p>
      {editable && defining && <DefineForm onClose={() => setDefining(false)} />}
      {history && <History />}
      <LikelyMerges />
      <Caveats modes={shown} />
      <div class="stack" ref={list}>
        {shown.slice(0, limit).map((mode) => (
          <Card
            key={mode.id}
            mode={mode}
            chosen={ticked.includes(mode.id)}
            onHover={setLit}
            onChoose={() =>
              tick(
                ticked.includes(mode.id)
                  ? ticked.filter((id) => id !== mode.id)
                  : [...ticked, mode.id],
              )
            }
          >
            {editable && into && mode.id === (others.at(-1) ?? into) && (
              <MergeBar into={into} others={others} onDone={() => tick([])} />
            )}
          </Card>
        ))}
      </div>
      {!shown.length && data.modes.length > 0 && (
        <Empty title="No mode matches">Clear the search, or show other modes.</Empty>
      )}
      {!data.modes.length && <Nothing />}
      {shown.length > limit && (
        <Button onClick={() => setLimit(limit + 2 * PAGE)}>
          Show more ({count(shown.length - limit, "mode")} left)
        </Button>
      )}
      {loose.length > 0 && (
        <details open={!data.modes.length}>
          <summary>{count(loose.length, "unassigned failure")}</summary>
          <FailureList failures={loose} label="Unassigned failures" />
        </details>
      )}
    </>
  );
}

function Nothing() {
  const { data, failures } = useBoard();
  return failures.length ? (
    <Empty title="These failures are too few or too unlike to group">
      Find more with <code>study.search(budget=200)</code>, or select some and start a mode.
    </Empty>
  ) : (
    <Empty
      title={data.passes ? `No failures in ${count(data.passes, "attempt")}` : "No answers yet"}
    >
      Run <code>study.evaluate()</code> or <code>study.search(budget=200)</code>, then this again.
    </Empty>
  );
}

export function Modes({ data }: { data: Data }) {
  const { kernel, act, select } = useHost();
  const root = useRef<HTMLDivElement>(null);
  const [picked, setPicked] = useState(new Set<string>());
  const [failures, members] = useMemo(() => arrange(data), [data]);
  const cases = useMemo(() => new Map(data.cases.map((item) => [keyOf(item), item])), [data]);
  const editable = kernel === "ready";
  const board: Board = {
    data,
    failures,
    cases,
    picked,
    editable,
    colourOf: useMemo(() => colours(data.modes), [data]),
    membersOf: (mode) => members.get(mode) ?? [],
    pick(keys) {
      const wanted = new Set(keys);
      const chosen = failures.filter(({ key }) => wanted.has(key));
      setPicked(wanted);
      select(chosen.map(({ ref }) => ref));
    },
    async edit(action, args) {
      const done = (await act(action, args)) !== undefined;
      if (done)
        root.current?.querySelector<HTMLElement>(".history")?.focus({ preventScroll: true });
      return done;
    },
  };
  const blank = !failures.length && !data.history.length;
  return (
    <BoardContext.Provider value={board}>
      <div class="stack" ref={root}>
        {blank ? <Nothing /> : <Cards />}
      </div>
    </BoardContext.Provider>
  );
}

export default defineView(Modes, css);
