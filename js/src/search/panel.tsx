import {
  ActionButton,
  Button,
  CaseDetail,
  count,
  percent,
  useFetched,
  useHost,
  usePage,
  WordDiff,
} from "../kit";
import type { Explorer } from "./explore";
import {
  type Data,
  flips,
  LISTINGS,
  type Listing,
  type Node,
  type Probe,
  type Tree,
} from "./model";

const LISTED = 40;
const NEXT_BUDGET = 50;

interface Props {
  data: Data;
  tree: Tree;
  explorer: Explorer;
}

export function Panel(props: Props) {
  const { focus, listing, selected } = props.explorer;
  const { kernel } = useHost();
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the keyboard.
    <div class="panel stack" tabIndex={0}>
      {focus.parent && <Focused {...props} />}
      {!focus.parent && (listing ? <Listed {...props} name={listing} /> : <Branches {...props} />)}
      {selected.size > 0 && kernel === "ready" && (
        <div class="spread small muted selection no-print">
          <span>
            {count(selected.size)} in <code>.selection</code>
          </span>
          {props.data.steerable && (
            <ActionButton
              kind="quiet"
              action="search"
              args={{ nodes: [...selected], budget: NEXT_BUDGET }}
            >
              New search from {selected.size > 1 ? "these" : "this"} ({NEXT_BUDGET} answers)
            </ActionButton>
          )}
        </div>
      )}
    </div>
  );
}

function Branches({ data, tree, explorer }: Props) {
  const branches = tree.root.children;
  const most = Math.max(1, ...branches.map((branch) => branch.visits));
  // Rows that moved while the search ran could not be clicked.
  const rows =
    data.state === "done" ? branches.toSorted((a, b) => b.failures - a.failures) : branches;
  const share = (part: number) => ({ width: `${(100 * part) / most}%` });
  return (
    <div>
      <div class="spread small muted heading">
        <span>Branch</span>
        <span>failed / scored</span>
      </div>
      {rows.map((branch) => (
        <button
          key={branch.place}
          type="button"
          class="line branch"
          onClick={() => explorer.pick(branch)}
        >
          <span class="clip" title={branch.name}>
            {branch.name}
          </span>
          <span class="bar" aria-hidden="true">
            <i style={share(branch.failures)} />
            <i style={share(branch.scored - branch.failures)} />
          </span>
          <span class="num small">
            {count(branch.failures)} / {count(branch.scored)}
          </span>
        </button>
      ))}
      <p class="small muted hint no-print">Click a branch here, or any node in the tree.</p>
    </div>
  );
}

/** The cases of some nodes. Those left out for size are fetched, if there is a kernel. */
function useCases(data: Data, nodes: Node[]): (node?: Node) => Probe | undefined {
  const absent = nodes.filter((n) => n.outcome && n.outcome !== "waiting" && !data.cases[n.place]);
  const query = absent.length > 0 && { nodes: absent.map(({ place }) => place) };
  // A growing tree changes all the time, but these cases change only with their outcomes.
  const fetched = useFetched<Data["cases"]>(query, absent.map(({ outcome }) => outcome).join());
  return (node) => node && (data.cases[node.place] ?? fetched?.[node.place]);
}

function Focused({ data, tree, explorer }: Props) {
  const node = explorer.focus;
  const branch = node.lineage().at(-2) ?? node;
  const below = (node.outcome ? node.children : node.subtree().slice(1)).filter(
    (n) => n.born < tree.moment,
  );
  const caseOf = useCases(data, [node, node.parent ?? node]);
  return (
    <>
      <div class="row small crumbs">
        <Button kind="quiet" onClick={() => explorer.pick(tree.root)}>
          {explorer.listing ?? "All branches"}
        </Button>
        {node !== branch && (
          <Button kind="quiet" class="clip" onClick={() => explorer.pick(branch)}>
            {branch.name}
          </Button>
        )}
        {node.depth > 2 && (
          <Button kind="quiet" onClick={() => explorer.pick(node.parent ?? node)}>
            Parent
          </Button>
        )}
      </div>
      <div>
        <h3>{node.name || (node.paid ? `Probe ${count(node.born + 1)}` : "Seed")}</h3>
        <div class="small muted text">
          {caseOf(node)?.change}
          {flips(node) && <b class="flip"> Its parent {node.parent?.outcome}.</b>}
        </div>
      </div>
      {node.children.length > 0 && (
        <div class="small">
          {node.outcome && "From here down: "}
          {count(node.visits, "visit")}, {count(node.failures)} failed (
          {percent(node.scored ? node.failures / node.scored : null)}){node.dropped && ", dropped"}
        </div>
      )}
      <Actions node={node} data={data} explorer={explorer} />
      {node.outcome && <Answer node={node} item={caseOf(node)} before={caseOf(node.parent)} />}
      <Probes key={node.place} {...{ data, explorer }} probes={below} byChange={!!node.outcome} />
    </>
  );
}

/** A line for each probe, failures first. */
function Probes(props: Omit<Props, "tree"> & { probes: Node[]; byChange?: boolean }) {
  const rank = (node: Node) => Number(node.outcome !== "failed");
  const [page, pager] = usePage(
    props.probes.toSorted((a, b) => rank(a) - rank(b)),
    LISTED,
  );
  const caseOf = useCases(props.data, page);
  return (
    <div>
      {page.map((probe) => (
        <button
          key={probe.place}
          type="button"
          class="line legend"
          onClick={() => props.explorer.pick(probe)}
        >
          <span class={`clip ${probe.outcome}`}>
            <span class="sr-only">{probe.outcome}: </span>
            {(props.byChange ? caseOf(probe)?.change : caseOf(probe)?.question?.slice(0, 120)) ??
              `Probe ${probe.born + 1}`}
          </span>
        </button>
      ))}
      {pager}
    </div>
  );
}

/** The probes behind a headline figure. */
function Listed({ data, tree, explorer, name }: Props & { name: Listing }) {
  const probes = tree.probes.filter((node) => node.born < tree.moment && LISTINGS[name](node));
  return (
    <>
      <div class="spread">
        <h3>
          {name} ({count(probes.length)})
        </h3>
        <Button kind="quiet" class="small" onClick={() => explorer.list(name)}>
          All branches
        </Button>
      </div>
      <Probes key={name} {...{ data, explorer, probes }} />
    </>
  );
}

function Answer({ node, item, before }: { node: Node; item?: Probe; before?: Probe }) {
  const { kernel } = useHost();
  if (node.outcome === "waiting") return <p class="muted">The model has not answered this yet.</p>;
  if (!item) {
    const why = {
      ready: "Fetching its text…",
      busy: "Its text arrives when the cell ends.",
      none: "Its text was left out for size.",
    };
    return (
      <p class="muted">{`This probe ${node.outcome === "unscored" ? "has no score" : node.outcome}. ${why[kernel]}`}</p>
    );
  }
  const diff = before?.question && <WordDiff before={before.question} after={item.question} />;
  return <CaseDetail item={item} question={diff} />;
}

function Actions({ node, data, explorer }: { node: Node } & Omit<Props, "tree">) {
  const args = { node: node.place };
  const answered = node.outcome && node.outcome !== "waiting";
  return (
    <div class="row small no-print">
      {data.steerable && (
        <ActionButton
          kind="primary"
          action="dig"
          args={args}
          title="Spend the next 12 answers here"
        >
          Dig here
        </ActionButton>
      )}
      {data.steerable && !node.dropped && (
        <ActionButton action="drop" args={args}>
          Drop this branch
        </ActionButton>
      )}
      {answered && (
        <ActionButton
          action="overrule"
          args={{ ...args, score: Number(node.outcome === "failed") }}
        >
          {node.outcome === "failed" ? "Not a failure" : "Mark as a failure"}
        </ActionButton>
      )}
      {node.children.length > 0 && (
        <Button onClick={() => explorer.fold(node)}>
          {explorer.collapsed.has(node.place) ? "Expand" : "Collapse"}
        </Button>
      )}
      {answered && node.children.length > 0 && (
        <Button onClick={() => explorer.pickBelow(node)}>Select all below</Button>
      )}
    </div>
  );
}
