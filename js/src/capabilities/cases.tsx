import { useState } from "preact/hooks";
import { Button, CaseList, type Cases, count, matches, SearchBox, useFetched } from "../kit";
import type { Data, Linked } from "./tree";

/** A node's cases: those in the page, or more from the kernel when there is one. */
export function NodeCases({ data, node }: { data: Data; node: Linked }) {
  const [words, setWords] = useState("");
  const [failures, setFailures] = useState(false);

  const kind = ({ score }: { score?: number | null }) =>
    score == null ? 2 : Number(score >= data.pass_mark);
  const own = data.cases.filter((item) => node.at <= item._home && item._home < node.end);
  const kept = failures ? own.filter((item) => kind(item) === 0) : own;
  const rows = kept.filter((item) => matches(item, words)).sort((a, b) => kind(a) - kind(b));
  const leftOut = (failures ? node.failures : node.rows) - kept.length;

  const query = { node: node.id, words, failures };
  const fetched = useFetched<Cases>(leftOut > 0 && (node.at > 0 || words !== "") && query, data);
  const cases = fetched ?? { rows, total: rows.length + leftOut };
  return (
    <>
      <div class="row no-print">
        <SearchBox label="Search these cases" value={words} onChange={setWords} />
        <Button aria-pressed={failures} onClick={() => setFailures(!failures)}>
          Failures only ({count(node.failures)})
        </Button>
      </div>
      <CaseList key={JSON.stringify(query)} cases={cases.rows} total={cases.total} pageSize={6} />
    </>
  );
}
