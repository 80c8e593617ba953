import { useState } from "preact/hooks";
import {
  ActionButton,
  Badge,
  Button,
  CaseList,
  count,
  defineView,
  Empty,
  HelperIsModel,
  intervalText,
  Notice,
  Progress,
  percent,
  RateBar,
  Select,
  SpendingTable,
  STATUS_TONES,
  Stat,
  type Status,
  StatusBadge,
  Stopped,
  Tabs,
  Unsaved,
  usePage,
} from "../kit";
import { BreakdownTable } from "./breakdowns";
import { Browser, NO_FILTER } from "./browser";
import { GradingNotes } from "./grading";
import { Confusions } from "./matrix";
import { Measures } from "./measures";
import css from "./style.css";
import type { Data, Filter, Grouping } from "./types";

const GROUPS_PER_PAGE = 12;

function Statuses(props: { data: Data; chosen: Status | null; onChoose: (s: Status) => void }) {
  const counts = Object.entries(props.data.counts) as [Status, number][];
  const unscored = counts.some(([status]) => STATUS_TONES[status] === "neutral");
  return (
    <div class="statuses stack">
      <div class="shares" aria-hidden="true">
        {counts.map(([status, number]) => (
          <i key={status} class={`tone-${STATUS_TONES[status]}`} style={{ flexGrow: number }} />
        ))}
      </div>
      <div class="row">
        {counts.map(([status, number]) => (
          <Button
            key={status}
            kind="quiet"
            aria-pressed={props.chosen === status}
            onClick={() => props.onChoose(status)}
          >
            <StatusBadge status={status} /> <b class="num">{count(number)}</b>
          </Button>
        ))}
        {unscored && (
          <span class="small muted">
            Those marked ○ have no score, and are not in the accuracy.
          </span>
        )}
      </div>
    </div>
  );
}

type ChooseGroup = (group: Filter["group"]) => void;

function Groups({ data, onChoose }: { data: Data; onChoose: ChooseGroup }) {
  const [wanted, setWanted] = useState<string>();
  const grouping = data.groupings.find(({ column }) => column === wanted) ?? data.groupings[0];
  if (!grouping) return null;
  return (
    <div class="stack">
      <div class="spread">
        <Select
          label="Group by"
          value={grouping.column}
          options={data.groupings.map(({ column }) => column)}
          onChange={setWanted}
        />
        <span class="small muted">Lowest first. The upright line is the overall accuracy.</span>
      </div>
      <GroupTable
        key={grouping.column}
        {...grouping}
        overall={data.rate.value}
        onChoose={onChoose}
      />
    </div>
  );
}

function GroupTable(props: Grouping & { overall: number | null; onChoose: ChooseGroup }) {
  const [page, pager] = usePage(props.groups, GROUPS_PER_PAGE);
  return (
    <>
      <table class="groups stacks" aria-label={`Accuracy by ${props.column}`}>
        <tbody>
          {page.map(({ name, rate }) => (
            <tr key={name}>
              <th scope="row">
                <Button kind="quiet" onClick={() => props.onChoose([props.column, name])}>
                  {name || "(empty)"}
                </Button>
              </th>
              <td>
                <RateBar rate={rate} baseline={props.overall} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {pager}
    </>
  );
}

function Overrules({
  data,
  onChoose,
}: {
  data: Data;
  onChoose: (attempt: [string, number]) => void;
}) {
  const verdict = (score: number | null) => (score === null ? "no score" : `score ${score}`);
  return (
    <ul class="overrules stack">
      {data.overrules.toReversed().map(({ edit, id, repeat, score, lapsed }) => (
        <li key={edit} class="row">
          <span class="muted num">Edit {edit}</span>
          <Button kind="quiet" onClick={() => onChoose([id, repeat])}>
            {id}
          </Button>
          {repeat > 0 && `repeat ${repeat} `}
          was given {verdict(score)}
          {lapsed && <Badge tone="warn">no longer applies: the response has changed</Badge>}
          <ActionButton action="undo" args={{ edit }} aria-label={`Undo edit ${edit}`}>
            Undo
          </ActionButton>
        </li>
      ))}
    </ul>
  );
}

function Headline({ data }: { data: Data }) {
  const { rate } = data;
  if (data.grading.doubt) {
    return (
      <Stat label={data.model} note={`${count(data.counts.unsure ?? 0, "verdict")} unsure`}>
        Not known
      </Stat>
    );
  }
  const among = data.asked < data.size ? `, of ${count(data.size)} in the data` : "";
  const note = `95% interval ${intervalText(rate)} · ${count(rate.size, "scored case")}${among}`;
  return (
    <Stat label={data.model} note={rate.size ? note : "no scored cases"}>
      {percent(rate.value, 1)}
    </Stat>
  );
}

function Notices({ data }: { data: Data }) {
  return (
    <>
      {data.grading.doubt && <Notice tone="warn">{data.grading.doubt}</Notice>}
      <Stopped reason={data.stopped} />
      {data.helper_is_model && <HelperIsModel />}
      {!data.saved && data.overrules.length > 0 && <Unsaved />}
    </>
  );
}

export function Evaluation({ data }: { data: Data }) {
  const [filter, setFilter] = useState(NO_FILTER);
  const [wantedTab, setTab] = useState<string>();
  const tabs = [
    ["matrix", "Confusions", data.matrix !== null],
    ...data.breakdowns.map(({ by }) => [by, `By ${by}`, true] as const),
    ["cases", "Cases", true],
    ["groups", "By group", data.groupings.length > 0],
    ["overrules", `Overruled (${data.overrules.length})`, data.overrules.length > 0],
    ["spending", "Spending", data.spending.length > 0],
  ] as const;
  const offered = tabs.filter((tab) => tab[2]).map(([name, label]) => [name, label] as const);
  const [tab] = offered.find(([name]) => name === wantedTab) ?? offered[0] ?? ["cases"];
  const breakdown = data.breakdowns.find(({ by }) => by === tab);
  const openPart = (part: string) => narrow({ ...NO_FILTER, part });
  function narrow(change: Partial<Filter>) {
    setFilter({ ...filter, attempt: null, ...change });
    setTab("cases");
  }
  if (!data.asked && data.planned === null) {
    return (
      <>
        <Notices data={data} />
        <Empty title="No case has been answered">
          Run <code>study.evaluate()</code> with a model that can be called.
        </Empty>
      </>
    );
  }
  return (
    <>
      <div class="headline">
        <Headline data={data} />
        <Statuses
          data={data}
          chosen={filter.status}
          onChoose={(status) => narrow({ status: status === filter.status ? null : status })}
        />
      </div>
      <Notices data={data} />
      <GradingNotes data={data} onChoose={(attempt) => narrow({ ...NO_FILTER, attempt })} />
      <Measures data={data} />
      {data.planned !== null ? (
        <>
          <Progress label="Evaluating" done={data.asked} total={data.planned} />
          {data.asked > 0 && <CaseList label="Latest attempts" cases={data.cases.rows} />}
        </>
      ) : (
        <>
          {offered.length > 1 && <Tabs label="Show" tabs={offered} value={tab} onChange={setTab} />}
          {tab === "matrix" && data.matrix && (
            <Confusions matrix={data.matrix} onChoose={openPart} />
          )}
          {breakdown && <BreakdownTable key={tab} table={breakdown} onChoose={openPart} />}
          {tab === "cases" && <Browser data={data} filter={filter} onFilter={setFilter} />}
          {tab === "groups" && <Groups data={data} onChoose={(group) => narrow({ group })} />}
          {tab === "overrules" && (
            <Overrules data={data} onChoose={(attempt) => narrow({ ...NO_FILTER, attempt })} />
          )}
          {tab === "spending" && <SpendingTable rows={data.spending} />}
        </>
      )}
    </>
  );
}

export default defineView(Evaluation, css);
