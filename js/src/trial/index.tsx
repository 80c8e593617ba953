import { CaseList, type Cases, defineView, Stopped, Verdicts } from "../kit";

export function Trial({ data }: { data: { cases: Cases; stopped: string | null } }) {
  const { rows, total } = data.cases;
  return (
    <>
      <Stopped reason={data.stopped} />
      <CaseList opened cases={rows} total={total} actions={(item) => <Verdicts item={item} />} />
      <p class="small muted">
        These are in the study now. Their failures join the failure modes, and none enters an
        accuracy.
        {rows.some((item) => item.status === "unscored") &&
          " To have one graded, write its answer after it: question => answer."}
      </p>
    </>
  );
}

export default defineView(Trial);
