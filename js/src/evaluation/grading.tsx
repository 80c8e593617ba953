import { Button } from "../kit";
import type { Data } from "./types";

/** How the responses were graded, and the verdicts that the helper disputes. */
export function GradingNotes(props: { data: Data; onChoose: (attempt: [string, number]) => void }) {
  const { how, check, disputed } = props.data.grading;
  if (!how && !check) return null;
  return (
    <p class="small muted">
      {how} {check}{" "}
      {disputed.map(({ id, repeat }) => (
        <Button key={`${id} ${repeat}`} kind="quiet" onClick={() => props.onChoose([id, repeat])}>
          case {id}
        </Button>
      ))}
    </p>
  );
}
