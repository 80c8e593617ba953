// The figures of a search: its headline, and what became of the probes that were proposed.
import { Badge, Breakable, count, dollars, percent, Stat, type Tone } from "../kit";
import type { Explorer } from "./explore";
import { type Data, flips, type Listing, type Tree } from "./model";

const STATES: Record<Data["state"], [Tone, string]> = {
  running: ["info", "Searching"],
  pausing: ["warn", "Pausing after the answers in flight"],
  paused: ["warn", "Paused"],
  stopping: ["warn", "Stopping after the answers in flight"],
  done: ["neutral", "Finished"],
};

export function Headline(props: { data: Data; tree: Tree; explorer: Explorer }) {
  const { data, tree, explorer } = props;
  const opening = (label: Listing) => ({
    label,
    opens: { open: label === explorer.listing, onClick: () => explorer.list(label) },
  });
  const { visits, failures, scored } = tree.root;
  const { tokens_per_failure: tokens, cost_per_failure: cost } = data.counts;
  const flipped = tree.probes.filter((node) => node.born < tree.moment && flips(node)).length;
  const [tone, state] = STATES[data.state];
  return (
    <div class="headline">
      <div class="stats">
        <Stat {...opening("Answers")} note={`of a budget of ${count(data.budget)}`}>
          <span data-figure="answers">{count(visits)}</span>
        </Stat>
        <Stat
          {...opening("Failures")}
          note={visits > scored ? `and ${count(visits - scored)} unscored` : "all distinct"}
        >
          <span data-figure="failures">{count(failures)}</span>
        </Stat>
        <Stat label="Yield" note="not an error rate">
          {percent(scored ? failures / scored : null)}
        </Stat>
        <Stat {...opening("Flips")} note="a pass beside a failure">
          {count(flipped)}
        </Stat>
        {!!tokens && (
          <Stat label="Per failure" note={cost ? `${count(Math.round(tokens))} tokens` : "tokens"}>
            {cost ? dollars(cost) : count(Math.round(tokens))}
          </Stat>
        )}
      </div>
      <div class="status small muted">
        <span role="status">
          <Badge tone={tone}>{data.stopped ? "Stopped" : state}</Badge>
        </span>
        <span>
          <Breakable text={data.model} />
        </span>
      </div>
    </div>
  );
}

export function Proposals({ data }: { data: Data }) {
  const { proposed, rejected, verified, judged, tokens, cost } = data.counts;
  const reasons = Object.entries(rejected);
  const line = [
    `${count(proposed, "probe")} proposed`,
    `${count(reasons.reduce((sum, [, times]) => sum + times, 0))} rejected`,
    `${count(verified)} verified`,
    judged && `${count(judged)} judged by a rubric`,
    tokens && count(tokens, "token"),
    cost && dollars(cost),
  ]
    .filter(Boolean)
    .join(" · ");
  if (!reasons.length) return <p class="small muted">{line}</p>;
  return (
    <details class="small proposals">
      <summary class="muted">{line}</summary>
      <div class="row">
        {reasons.map(([reason, times]) => (
          <Badge key={reason}>{`${reason}: ${count(times)}`}</Badge>
        ))}
      </div>
      {data.rejections
        .filter(({ question }) => question)
        .map(({ reason, question, evidence }) => (
          <details key={question}>
            <summary class="clip">
              <b>{reason}:</b> {question}
            </summary>
            <p class="text">{[question, evidence].filter(Boolean).join("\n\n")}</p>
          </details>
        ))}
      <p class="muted">
        All of them are in <code>.rejected</code>. None was put to the model.
      </p>
    </details>
  );
}
