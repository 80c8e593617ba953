import { useState } from "preact/hooks";
import { Button, CaseList, count, matches, SearchBox } from "../kit";
import { type Among, type Data, holds, type Linked, tally } from "./tree";

/** A node's cases: those in the page, or more from the kernel when there is one. */
export function NodeCases({
  data,
  node,
  among,
}: {
  data: Data;
  node: Linked;
  among: Among | null;
}) {
  const [words, setWords] = useState("");
  const [failures, setFailures] = useState(false);

  const kind = ({ score }: { score?: number | null }) =>
    score == null ? 2 : Number(score >= data.pass_mark);
  const own = data.cases.filter((item) => holds(node, item._home));
  const kept = own.filter((item) =>
    among ? item[`_${among[0]}`]?.includes(among[1]) : !failures || kind(item) === 0,
  );
  const rows = kept.filter((item) => matches(item, words)).sort((a, b) => kind(a) - kind(b));
  const crossing = among && data[among[0]];
  const counted = crossing && tally(crossing, node).find(([, , code]) => code === among[1]);
  const leftOut =
    (among ? (counted?.[1] ?? 0) : failures ? node.failures : node.rows) - kept.length;
  const query = { node: node.id, words, failures, among };
  return (
    <>
      <div class="row no-print">
        <SearchBox label="Search these cases" value={words} onChange={setWords} />
        <Button aria-pressed={failures} onClick={() => setFailures(!failures)}>
          Failures only ({count(node.failures)})
        </Button>
        {counted && <span class="muted">in {counted[0]}</span>}
      </div>
      <CaseList
        key={JSON.stringify(query)}
        cases={rows}
        total={rows.length + leftOut}
        {...{ query, data }}
        pageSize={6}
      />
    </>
  );
}
