// Warnings that several views give, in the same words.
import { useHost } from "./host";
import { Notice } from "./marks";

/** Why a run ended early, if it did. */
export function Stopped({ reason }: { reason: string | null }) {
  return reason ? <Notice tone="warn">{reason}</Notice> : null;
}

export function HelperIsModel() {
  return (
    <Notice tone="warn">
      The tested model is also the helper, so it shares its own blind spots, and may judge itself
      too kindly.
    </Notice>
  );
}

/** Only someone with a kernel can act on this. */
export function Unsaved() {
  if (useHost().kernel === "none") return null;
  return (
    <Notice tone="warn">
      This study is in memory, so edits are not saved. <code>study.save(path)</code> keeps them.
    </Notice>
  );
}
