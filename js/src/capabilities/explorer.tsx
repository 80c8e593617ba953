import { useMemo, useState } from "preact/hooks";
import {
  Button,
  count,
  Notice,
  percent,
  rateText,
  SearchBox,
  Select,
  Stopped,
  useHost,
  withShortNames,
} from "../kit";
import { Detail } from "./detail";
import { Icicle } from "./icicle";
import { Outline } from "./outline";
import { type Listing, Ranking } from "./ranking";
import { comparer, type Data, findings, type Lens, link, matching, type Order } from "./tree";

const ORDERS = [
  ["lowest", "Lowest first"],
  ["highest", "Highest first"],
  ["size", "Largest first"],
  ["name", "By name"],
] as const;

function Threshold(props: {
  value: number;
  isMoved: boolean;
  onChange: (value: number | undefined) => void;
}) {
  return (
    <span class="row threshold no-print">
      <label class="field">
        <span class="muted">Threshold</span>
        <input
          type="range"
          min={0}
          max={100}
          value={Math.round(props.value * 100)}
          aria-valuetext={percent(props.value)}
          onInput={(event) => props.onChange(event.currentTarget.valueAsNumber / 100)}
        />
      </label>
      <b class="num">{percent(props.value)}</b>
      <Button kind="quiet" aria-disabled={!props.isMoved} onClick={() => props.onChange(undefined)}>
        Reset
      </Button>
    </span>
  );
}

function Notices({ data }: { data: Data }) {
  return (
    <>
      <Stopped reason={data.stopped} />
      {!data.nodes[0]?.rate.size && (
        <Notice>
          No case has a score yet. Run study.capabilities(budget=200) on a model that can be called.
        </Notice>
      )}
      {data.lapsed.length > 0 && (
        <Notice tone="warn">
          The tree has changed, and these names fit none of its nodes: {data.lapsed.join("; ")}
        </Notice>
      )}
    </>
  );
}

export function Explorer({ data }: { data: Data }) {
  const { select } = useHost();
  const [chosen, setChosen] = useState<string>();
  const [query, setQuery] = useState("");
  const [order, setOrder] = useState<Order>("lowest");
  const [moved, setMoved] = useState<number>();
  const [listing, setListing] = useState<Listing>("weak");
  const rivals = data.others.filter((other) => other.shared[0]);
  const [rival, setRival] = useState((rivals.length === 1 && rivals[0]?.model) || "");
  const nodes = useMemo(() => link(data.nodes), [data.nodes]);
  const matched = useMemo(() => matching(nodes, query), [nodes, query]);

  const root = nodes[0];
  if (!root) return null;
  const overall = root.sum / Math.max(1, root.rate.size);
  const isScored = root.rate.size > 0;
  const threshold = moved ?? overall;
  const side = listing === "strong" ? "strong" : "weak";
  const found = findings(root, side, threshold, data.min_scored);
  const other = rivals.find(({ model }) => model === rival);
  const lens: Lens = {
    overall,
    minScored: data.min_scored,
    side,
    marked: new Set(found),
    matched,
    other,
    selected: nodes.find(({ id }) => id === chosen) ?? root,
    sorted: (siblings) => siblings.toSorted(comparer(order, other)),
    choose(node) {
      setChosen(node.id);
      select(node.id);
    },
  };
  const ranked = listing === "weakest" ? data.weakest.flatMap((at) => nodes[at] ?? []) : found;
  return (
    <div class="stack">
      <p>
        {isScored && (
          <b>
            {data.model}: {data.measure} {rateText(root.rate)}.{" "}
          </b>
        )}
        <span class="muted">
          {root.rate.size < root.size && `${count(root.size, "case")} in `}
          {count(nodes.length + data.nodes_left_out, "node")}. {data.basis}
          {data.nodes_left_out > 0 &&
            ` The ${count(data.nodes_left_out)} smallest nodes are not drawn, and their cases are listed under their parents.`}
        </span>
      </p>
      <Notices data={data} />
      <div class="row tools">
        <SearchBox label="Search capabilities" value={query} onChange={setQuery} />
        <Select label="Sort" value={order} options={ORDERS} onChange={setOrder} />
        {rivals.length > 0 && (
          <Select
            label="Compare with"
            value={rival}
            options={[["", "no other model"], ...withShortNames(rivals.map(({ model }) => model))]}
            onChange={setRival}
          />
        )}
        {isScored && (
          <Threshold value={threshold} isMoved={moved !== undefined} onChange={setMoved} />
        )}
      </div>
      {nodes.length > 1 && <Icicle nodes={nodes} lens={lens} />}
      <div class="lists">
        <Outline root={root} lens={lens} measure={data.measure} />
        {isScored && (
          <Ranking {...{ listing, threshold, lens }} nodes={ranked} onListing={setListing} />
        )}
      </div>
      <Detail data={data} lens={lens} />
    </div>
  );
}
