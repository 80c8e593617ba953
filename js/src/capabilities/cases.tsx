import { useEffect, useState } from "preact/hooks";
import { Button, CaseList, type Cases, count, matches, SearchBox, useHost } from "../kit";
import type { Data, Linked } from "./tree";

/** A node's cases: those in the page, or more from the kernel when there is one. */
export function NodeCases({ data, node }: { data: Data; node: Linked }) {
  const { kernel, act } = useHost();
  const [words, setWords] = useState("");
  const [failures, setFailures] = useState(false);
  const [fetched, setFetched] = useState<{ key: string; data: Data; cases: Cases }>();

  const kind = ({ score }: { score?: number | null }) =>
    score == null ? 2 : Number(score >= data.passMark);
  const own = data.cases.filter((item) => node.at <= item._home && item._home < node.end);
  const kept = failures ? own.filter((item) => kind(item) === 0) : own;
  const rows = kept.filter((item) => matches(item, words)).sort((a, b) => kind(a) - kind(b));
  const leftOut = (failures ? node.failures : node.rows) - kept.length;

  const key = JSON.stringify([node.id, words, failures]);
  const wanted = kernel === "ready" && leftOut > 0 && (node.at > 0 || words !== "");
  useEffect(() => {
    if (!wanted) return;
    let current = true;
    const timer = setTimeout(async () => {
      const cases = await act<Cases>("cases", { node: node.id, words, failures });
      if (cases && current) setFetched({ key, data, cases });
    }, 150);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [key, wanted, data]);

  const isFetched = fetched?.key === key && fetched.data === data;
  const cases = isFetched ? fetched.cases : { rows, total: rows.length + leftOut };
  return (
    <>
      <div class="row no-print">
        <SearchBox label="Search these cases" value={words} onChange={setWords} />
        <Button aria-pressed={failures} onClick={() => setFailures(!failures)}>
          Failures only ({count(node.failures)})
        </Button>
      </div>
      <CaseList key={key} cases={cases.rows} total={cases.total} pageSize={6} />
    </>
  );
}
