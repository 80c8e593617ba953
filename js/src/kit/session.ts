// The browser's end of the conversation with probewidgets/widgets/channel.py.
import type { Kernel } from "./host";
import { type Connection, watchKernel } from "./kernel";
import { withShared } from "./shared";

/** The part of anywidget's model that a view uses. */
export interface Model {
  get(name: string): unknown;
  send(message: object): void;
  on(event: string, listener: (message: Message, buffers?: DataView[]) => void): void;
  /** Only JupyterLab's and Notebook's has a `kernel`. */
  widget_manager?: { kernel?: Connection | null };
}

export interface Packet {
  title: string;
  texts: boolean;
  data: unknown;
}

type KernelState = "ready" | "busy" | "awaiting";

type Message =
  | { type: "state"; version: number; kernel: KernelState; saved: number | null }
  | { type: "reply"; id: string; value?: unknown; error?: string }
  | { type: "beneath"; key: string; html: string }
  | { type: "relay"; key: string; message: Message };

/** How long a refreshed output may take to arrive, and a request before it is called slow. */
const PATIENCE_MS = 2500;

async function unpack(bytes: BufferSource): Promise<Packet> {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const packet: Packet = await new Response(stream).json();
  withShared(packet.data);
  return packet;
}

/** The model of a view beneath another: its messages travel inside those of the one above. */
function relayed(model: Model, key: string): Model {
  return {
    get: (name) => model.get(name),
    widget_manager: model.widget_manager,
    send: (message) => model.send({ type: "relay", key, message }),
    on(event, listener) {
      if (event !== "msg:custom") return model.on(event, listener);
      model.on(event, (outer, buffers) => {
        if (outer.type === "relay" && outer.key === key) listener(outer.message, buffers);
      });
    },
  };
}

export class Session {
  packet?: Packet;
  kernel: Kernel = "none";
  error?: string;
  /** The notebook's saved output is older than what is shown, and cannot be refreshed. */
  stale = false;
  slow = false;
  /** The kernel is busy only because it is too old to take clicks during an `await`. */
  awaiting = false;
  onChange = () => {};
  /** `isNew`: a click on this page has just started it. */
  onBeneath = (_key: string, _html: string, _model: Model, _isNew: boolean) => {};

  #model?: Model;
  /** The model refused the latest message. */
  #closed = false;
  #version = -1;
  #embedded = Number.POSITIVE_INFINITY;
  #requests = new Map<string, (value: unknown) => void>();
  // Updates and replies are handled in order, so an action resolves after its effect is shown.
  #queue = Promise.resolve();
  #beneath = new Set<string>();
  #expectsKernel = false;
  /** The latest action, until it is answered. */
  #pending?: { call: string; answer: Promise<unknown> };
  /** Which click of a double or triple click is being handled, and whether an earlier one acted. */
  #click = { count: 0, acted: false };

  /** Why a view in a notebook cannot be edited: it has no widget, or its widget gets no answer. */
  get unreachable(): "unlinked" | "silent" | undefined {
    if (this.kernel !== "none" || !this.#expectsKernel) return undefined;
    return this.#model && !this.#closed ? "silent" : "unlinked";
  }

  /** For a view in a notebook: if no kernel has answered in a moment, the frame says so. */
  expectKernel() {
    setTimeout(() => {
      this.#expectsKernel = true;
      this.onChange();
    }, PATIENCE_MS);
  }

  /** Whether the notebook's saved output has yet to catch up with what is shown. */
  get saving(): boolean {
    return this.kernel !== "none" && !this.stale && this.#embedded < this.#version;
  }

  #inTurn(step: () => void | Promise<void>) {
    this.#queue = this.#queue
      .then(step)
      .catch((error) => {
        this.error = `The view's data could not be read: ${error}`;
      })
      .then(() => this.onChange());
  }

  /** Takes a gzipped packet, unless a newer one is already shown. */
  load(version: number, bytes: () => BufferSource) {
    if (version <= this.#version) return;
    this.#version = version;
    this.#inTurn(async () => {
      if (version === this.#version || !this.packet) this.packet = await unpack(bytes());
    });
  }

  /** Runs a step after the packets so far have been shown. */
  whenLoaded(step: () => void) {
    this.#inTurn(step);
  }

  /** Notes which version the notebook's output holds. */
  embedded(version: number) {
    this.#embedded = version;
    this.stale = false;
    this.onChange();
  }

  connect(model: Model) {
    if (this.#model === model) return;
    this.#model = model;
    this.#beneath.clear();
    model.on("msg:custom", (message, buffers) => this.#receive(message, buffers?.[0]));
    for (const event of ["comm:close", "destroy", "comm_live_update"]) {
      model.on(event, () => this.#greet());
    }
    const connection = model.widget_manager?.kernel;
    if (connection) watchKernel(connection, () => this.#model === model && this.#greet());
    this.#greet();
  }

  /** Gives false if the comm is closed, so that the message is lost. */
  #send(message: object): boolean {
    try {
      this.#model?.send(message);
      return true;
    } catch {
      return false;
    }
  }

  /** Assumes no kernel until one answers, which it does with a snapshot if ours is old. */
  #greet() {
    this.kernel = "none";
    if (this.#requests.size) {
      this.error =
        "The kernel stopped before it answered, so your last action may be lost. " +
        "Run the cell again, and check.";
    }
    for (const id of this.#requests.keys()) this.#settle(id, undefined);
    this.#closed = !this.#send({ type: "hello", version: this.#version });
    this.onChange();
  }

  #receive(message: Message, buffer?: DataView) {
    if (message.type === "beneath") {
      const { key, html } = message;
      if (!this.#model || this.#beneath.has(key)) return;
      this.#beneath.add(key);
      this.onBeneath(key, html, relayed(this.#model, key), this.#pending !== undefined);
    } else if (message.type === "reply") {
      this.#inTurn(() => {
        if (!this.#requests.has(message.id)) return;
        this.error = message.error ?? this.error;
        this.#settle(message.id, message.error ? undefined : (message.value ?? null));
      });
    } else if (message.type === "state") {
      if (buffer) this.load(message.version, () => buffer as BufferSource);
      this.#inTurn(() => {
        this.kernel = message.kernel === "ready" ? "ready" : "busy";
        this.awaiting = message.kernel === "awaiting";
      });
      const { saved } = message;
      // A plain widget has no HTML in the notebook that could fall behind.
      if (saved === null) this.#embedded = Number.POSITIVE_INFINITY;
      else if (saved > this.#embedded) {
        setTimeout(() => {
          this.stale = saved > this.#embedded;
          this.onChange();
        }, PATIENCE_MS);
      }
    }
  }

  #settle(id: string, value: unknown) {
    this.#requests.get(id)?.(value);
    this.#requests.delete(id);
    if (!this.#requests.size) this.slow = false;
  }

  #request(message: object): Promise<unknown> {
    if (this.kernel === "none") return Promise.resolve(undefined);
    // Several pages may share one kernel, so a counter would not do.
    const id = Math.random().toString(36).slice(2);
    return new Promise((resolve) => {
      this.#requests.set(id, resolve);
      if (!this.#send({ ...message, id })) this.#greet();
    });
  }

  /** Call this before a click's own handlers, with its `detail`: 2 for a double click's second. */
  clicked = (count: number) => {
    this.#click = { count, acted: count > 1 && this.#click.acted };
    setTimeout(() => {
      this.#click.count = 0;
    });
  };

  /**
   * One gesture makes one edit. The second click of a double click is ignored even if the first has
   * been answered, since another button may have moved under the pointer by then.
   */
  act = async <Value>(action: string, args: object = {}): Promise<Value | undefined> => {
    if (action === "cases") return this.#act(action, args);
    const call = JSON.stringify([action, args]);
    if (this.#pending?.call === call) return this.#pending.answer as Promise<Value | undefined>;
    if (this.#click.count > 1 && this.#click.acted) return undefined;
    this.#click.acted = true;
    const answer = this.#act<Value>(action, args);
    this.#pending = { call, answer };
    const value = await answer;
    if (this.#pending?.answer === answer) this.#pending = undefined;
    return value;
  };

  async #act<Value>(action: string, args: object): Promise<Value | undefined> {
    this.dismiss();
    const timer = setTimeout(() => {
      this.slow = true;
      this.onChange();
    }, PATIENCE_MS);
    const value = await this.#request({ type: "act", action, args });
    clearTimeout(timer);
    return value as Value | undefined;
  }

  select = (value: unknown) => void this.#request({ type: "select", value });

  dismiss = () => {
    if (!this.error) return;
    this.error = undefined;
    this.onChange();
  };
}
