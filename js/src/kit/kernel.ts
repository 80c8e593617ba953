// JupyterLab tells a widget nothing when its kernel is shut down, crashes, or is restarted from
// another page. Its connection to the kernel shows all three.

interface Signal<Value> {
  connect(listener: (sender: unknown, value: Value) => void): void;
}

/** The part of JupyterLab's `IKernelConnection` that is used. */
export interface Connection {
  disposed: Signal<void>;
  iopubMessage: Signal<{ header: { msg_type: string; session: string } }>;
}

/** Calls `onLost` when the connection ends, or another process answers on it. */
export function watchKernel(connection: Connection, onLost: () => void) {
  let known: string | undefined;
  connection.disposed.connect(onLost);
  connection.iopubMessage.connect((_, { header }) => {
    if (header.msg_type !== "status") return;
    // Each kernel process signs its messages with a session id of its own.
    const replaced = known !== undefined && known !== header.session;
    known = header.session;
    if (replaced) onLost();
  });
}
