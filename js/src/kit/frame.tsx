import type { ComponentType } from "preact";
import { useErrorBoundary, useMemo } from "preact/hooks";
import { Alerts } from "./alerts";
import { HostContext } from "./host";
import { Notice } from "./marks";
import type { Packet, Session } from "./session";

export type ViewComponent<Data> = ComponentType<{ data: Data }>;

function WhyReadOnly({ session }: { session: Session }) {
  if (session.kernel === "busy" && session.awaiting) {
    return (
      <p class="muted no-print">
        The buttons return when the cell ends. Using them during <code>await</code> needs ipykernel
        7.4 or later.
      </p>
    );
  }
  if (!session.unreachable) return null;
  return (
    <p class="muted no-print">
      {session.unreachable === "silent" ? (
        "Read-only until the kernel answers. If no cell is running, run this cell again."
      ) : (
        <>
          Read-only: no kernel is connected. To edit, run this cell again. If this note stays, close
          and reopen the notebook while its kernel runs, or show the result with{" "}
          <code>pw.view(result)</code>.
        </>
      )}
    </p>
  );
}

/** What surrounds every view: its title, and notices about the link to Python. */
export function Frame<Data>(props: {
  View: ViewComponent<Data>;
  session: Session;
  packet: Packet;
}) {
  const { View, session, packet } = props;
  const { kernel, act, select } = session;
  const { texts, data } = packet;
  const [crash] = useErrorBoundary(reportError);
  const host = useMemo(() => ({ kernel, texts, act, select }), [kernel, texts, act, select]);
  const view = useMemo(() => <View data={data as Data} />, [View, data]);
  return (
    <section class="frame stack" data-kernel={kernel} data-saving={session.saving}>
      <h2>{packet.title}</h2>
      <WhyReadOnly session={session} />
      <HostContext.Provider value={host}>
        {crash ? <Notice tone="bad">This view could not be drawn: {String(crash)}</Notice> : view}
      </HostContext.Provider>
      <Alerts session={session} />
    </section>
  );
}
