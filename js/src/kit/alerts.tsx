import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./controls";
import { Notice } from "./marks";
import type { Session } from "./session";

/**
 * Errors and warnings about the link to Python, at the foot of the window.
 * A notebook's output area scrolls and clips, so only a popover is sure to be on screen.
 */
export function Alerts({ session }: { session: Session }) {
  const box = useRef<HTMLDivElement>(null);
  const [read, setRead] = useState(false);
  const stale = session.stale && !read;
  const open = !!(session.error || session.slow || stale);
  useLayoutEffect(() => {
    if (!session.stale) setRead(false);
    if (box.current?.isConnected) box.current.togglePopover?.(open);
  }, [open, session.stale]);
  return (
    <div ref={box} popover="manual" class="notices no-print">
      {session.error && (
        <Notice tone="bad">
          <span class="text">{session.error}</span>{" "}
          <Button kind="quiet" onClick={session.dismiss}>
            Dismiss
          </Button>
        </Notice>
      )}
      {session.slow && (
        <Notice>
          Waiting for the kernel to answer… If it was shut down or restarted, this action is lost:
          run the cell again.
        </Notice>
      )}
      {stale && (
        <Notice tone="warn">
          The copy of this view in the notebook could not be refreshed. Your edits are in the study;
          run the cell again before you share the notebook.{" "}
          <Button kind="quiet" onClick={() => setRead(true)}>
            Dismiss
          </Button>
        </Notice>
      )}
    </div>
  );
}
