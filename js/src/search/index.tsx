import { useMemo, useState } from "preact/hooks";
import { defineView, Empty, Notice, Stopped } from "../kit";
import { useExplorer } from "./explore";
import { Growth } from "./growth";
import { build, type Data } from "./model";
import { Panel } from "./panel";
import { Picture } from "./picture";
import { Steering } from "./steering";
import css from "./style.css";
import { Headline, Proposals } from "./tally";

export function Search({ data }: { data: Data }) {
  const [moment, setMoment] = useState<number>();
  const tree = useMemo(() => build(data, moment), [data, moment]);
  const explorer = useExplorer(tree);
  const shared = { data, tree, explorer };
  return (
    <>
      <Headline {...shared} />
      <Steering data={data} />
      <Stopped reason={data.stopped} />
      {data.notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {tree.probes.length ? (
        <>
          <div class="body">
            <Picture {...shared} />
            <Panel {...shared} />
          </div>
          <Growth tree={tree} budget={data.budget} onMoment={setMoment} />
        </>
      ) : (
        <Empty title="No probes yet">
          {data.state === "done"
            ? "Run the search again, from other cases or with a helper."
            : "The tree appears with the first of them."}
        </Empty>
      )}
      <Proposals data={data} />
    </>
  );
}

export default defineView(Search, css);
