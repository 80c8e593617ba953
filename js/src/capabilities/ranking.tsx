import { count, Empty, percent, rateText, Tabs } from "../kit";
import type { Lens, Linked, Side } from "./tree";

export type Listing = Side | "weakest";

const TABS = [
  ["weak", "Weaknesses"],
  ["strong", "Strengths"],
  ["weakest", "Weakest fifth"],
] as const;

export function Ranking(props: {
  listing: Listing;
  onListing: (listing: Listing) => void;
  nodes: Linked[];
  threshold: number;
  lens: Lens;
}) {
  const { listing, nodes, lens } = props;
  const beyond = `${listing === "strong" ? "above" : "below"} ${percent(props.threshold)}`;
  const note =
    listing === "weakest"
      ? "The likeliest places for new failures, by smoothed scores. Not a test."
      : `${count(nodes.length, "capability is", "capabilities are")} ${beyond} beyond chance. The risk that any is a false finding is at most 5%.`;
  return (
    <div class="ranking">
      <Tabs label="Ranked lists" tabs={TABS} value={listing} onChange={props.onListing} />
      {nodes.length ? (
        <>
          <p class="small muted" aria-live="polite">
            {note}
          </p>
          <ol class="scroll" aria-label={TABS.find(([name]) => name === listing)?.[1]}>
            {nodes.map((node) => (
              <li key={node.id}>
                <button
                  type="button"
                  aria-current={node === lens.selected}
                  onClick={() => lens.choose(node)}
                >
                  <span class="name">{node.name}</span>
                  <span class="num small muted">{rateText(node.rate)}</span>
                </button>
              </li>
            ))}
          </ol>
        </>
      ) : (
        <Empty title={`None ${beyond} beyond chance`}>
          Move the threshold, look at the weakest fifth, or score more cases.
        </Empty>
      )}
    </div>
  );
}
