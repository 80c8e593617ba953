import { useState } from "preact/hooks";
import {
  Badge,
  BudgetButton,
  Button,
  type Case,
  type Cases,
  count,
  defineView,
  Empty,
  HeldCases,
  Opens,
  Progress,
  type Rate,
  RateBar,
  Stat,
  Stopped,
  useHost,
  useToggle,
} from "../kit";
import css from "./style.css";

/** How many answers passed, of how many. */
type Tally = [number, number];

interface Examined extends Case {
  trial: {
    plain: Tally;
    changed: Tally;
    words: string | null;
    given: string | null;
    failing: string | null;
    passing: string | null;
    simplest: string | null;
  };
}

type Tried = "failures" | "passes";

interface Reach {
  /** The cases that the change was tried on, each with its verdict under the change. */
  cases: Record<Tried, Cases>;
  sentence: string;
  helps: boolean;
  unscored: number;
  fixed: Rate;
  fixed_by_repeat: Rate;
  broken: Rate;
  broken_by_repeat: Rate;
}

interface Group {
  name: string;
  proved: boolean;
  cases: Cases<Examined>;
  reach?: Reach;
}

interface Data {
  model: string;
  running: boolean;
  answers: number;
  budget: number;
  planned: number;
  examined: number;
  stopped: string | null;
  can_extend: boolean;
  outcomes: { name: string; count: number }[];
  groups: Group[];
}

function Side(props: { label: string; tally: Tally; reply: string | null }) {
  const [passed, asked] = props.tally;
  const { texts } = useHost();
  return (
    <div class="side stack">
      <div class="row">
        <b>{props.label}</b>
        <Badge tone={2 * passed > asked ? "good" : "bad"}>
          right {passed} of {count(asked, "time")}
        </Badge>
      </div>
      {texts && props.reply !== null && <div class="text">{props.reply || <i>empty</i>}</div>}
    </div>
  );
}

function Replies({ trial }: Examined) {
  const { texts } = useHost();
  const usual = 2 * trial.plain[0] > trial.plain[1] ? trial.passing : trial.failing;
  const extras = [
    ["It was given", trial.given],
    ["The simplest case that fails too", trial.simplest],
  ];
  return (
    <div class="stack">
      {extras.map(
        ([label, text]) =>
          texts &&
          text && (
            <div key={label}>
              <span class="muted">{label}: </span>
              <mark class="evidence text">{text}</mark>
            </div>
          ),
      )}
      <div class="sides">
        <Side label="Asked again as it is" tally={trial.plain} reply={usual} />
        {trial.words && <Side label={trial.words} tally={trial.changed} reply={trial.passing} />}
      </div>
    </div>
  );
}

function OnOtherCases({ reach, group }: { reach: Reach; group: number }) {
  const [chosen, toggle] = useToggle<Tried>();
  const rows = [
    ["failures", "Other failures that now pass", reach.fixed, reach.fixed_by_repeat, "good"],
    ["passes", "Passes that now fail", reach.broken, reach.broken_by_repeat, "bad"],
  ] as const;
  return (
    <div class="stack">
      <div>
        {reach.sentence}
        {!reach.helps && " That is no more than chance would give."}
        {reach.unscored > 0 && ` ${count(reach.unscored, "more case")} got no verdict.`}
      </div>
      {rows.map(
        ([tried, label, rate, plain, tone]) =>
          rate.size > 0 && (
            <div key={tried} class="reach">
              <span class="small muted">{label}</span>
              <Opens label={label} open={tried === chosen} onClick={() => toggle(tried)}>
                <RateBar rate={rate} baseline={plain.value} tone={tone} />
              </Opens>
            </div>
          ),
      )}
      {chosen && (
        <HeldCases
          key={chosen}
          label="Verdicts with the change"
          cases={reach.cases[chosen]}
          query={{ group, tried: chosen }}
          pageSize={4}
        />
      )}
    </div>
  );
}

function Cause({ group, at }: { group: Group; at: number }) {
  const [open, setOpen] = useState(at === 0);
  const { total } = group.cases;
  return (
    <section class={`cause stack${group.proved ? " proved" : ""}`}>
      <div class="spread">
        <b class="name">{group.name}</b>
        {total > 0 && (
          <Button kind="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
            {count(total, "failure")}
          </Button>
        )}
      </div>
      {group.reach && <OnOtherCases reach={group.reach} group={at} />}
      {open && total > 0 && (
        <HeldCases
          cases={group.cases}
          query={{ group: at }}
          pageSize={4}
          opened
          actions={Replies}
        />
      )}
    </section>
  );
}

export function Explanation({ data }: { data: Data }) {
  const proved = data.outcomes.find(({ name }) => name === "cause")?.count ?? 0;
  return (
    <>
      <div class="spread">
        {data.planned > 0 && (
          <Stat
            label={`Why ${data.model} fails`}
            note={`${count(data.examined)} of ${count(data.planned, "failure")} examined, with ${count(data.answers, "answer")}`}
          >
            A cause for {count(proved)} of {count(data.examined)}
          </Stat>
        )}
        {data.running && <Progress done={data.answers} total={data.budget} label="Answers" />}
        {!data.running && data.stopped && data.can_extend && (
          <BudgetButton action="extend" label="More answers" initial={data.budget}>
            Carry on
          </BudgetButton>
        )}
      </div>
      <Stopped reason={data.stopped} />
      {data.groups.map((group, at) => (
        <Cause key={group.name} {...{ group, at }} />
      ))}
      {!data.groups.length && !data.running && (
        <Empty title="No failure was examined to the end">
          Allow about 12 answers for each failure: <code>study.explain(budget=300)</code>.
        </Empty>
      )}
      <div class="small muted">
        A change counts as a cause only when its effect repeats on new answers.
        {data.groups.some(({ reach }) => reach) && " Upright lines mark a plain repeat."} None of
        these answers enters an accuracy.
      </div>
    </>
  );
}

export default defineView(Explanation, css);
