// A small notebook front end for a real kernel. See test_front_ends.py.
const WIDGET = "application/vnd.jupyter.widget-view+json";
const models = new Map();
const displays = new Map();

/** As much of a widget's model as anywidget's modules use. */
function makeModel(id) {
  const listeners = [];
  return {
    state: {},
    get(name) {
      return this.state[name];
    },
    on: (event, listener) => event === "msg:custom" && listeners.push(listener),
    send: (content) => exchange({ comm_id: id, data: { method: "custom", content } }),
    hear: (content, buffers) => listeners.map((listener) => listener(content, buffers)),
  };
}

/** Runs a widget's module in a window, as a widget manager would. */
async function start(model, window, el) {
  const url = URL.createObjectURL(new Blob([model.get("_esm")], { type: "text/javascript" }));
  const widget = (await window.eval(`import("${url}")`)).default;
  await widget.initialize?.({ model });
  if (el) await widget.render({ model, el });
}

/** Each output has a frame of its own, and a widget runs only in the frame that displays it. */
const isolated = {
  opened() {},
  async render(data, box) {
    const frame = Object.assign(document.createElement("iframe"), { width: 950, height: 1200 });
    box.replaceChildren(frame);
    const { document: inner } = frame.contentWindow;
    if (data[WIDGET]) return start(models.get(data[WIDGET].model_id), inner.defaultView, inner.body);
    inner.body.append(inner.createRange().createContextualFragment(data["text/html"] ?? ""));
  },
};

/** VS Code's own renderer draws the HTML, in one page that also runs every widget's module. */
async function vsCode(source) {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const renderer = (await import(url)).activate({ workspace: { isTrusted: true }, settings: {} });
  return {
    opened: (model) => model.get("_esm") && start(model, window),
    render(data, box) {
      const item = { id: box.id, mime: "text/html", text: () => data["text/html"] ?? "" };
      return renderer.renderOutputItem(item, box, new AbortController().signal);
    },
  };
}

async function handle({ type, content, buffers }) {
  const views = buffers.map((text) => new DataView(Uint8Array.fromBase64(text).buffer));
  if (type.endsWith("display_data")) {
    const id = content.transient?.display_id ?? Math.random();
    if (!displays.has(id)) displays.set(id, document.body.appendChild(document.createElement("div")));
    return (await frontEnd).render(content.data, displays.get(id));
  }
  if (type === "comm_open") models.set(content.comm_id, makeModel(content.comm_id));
  const [model, { data }] = [models.get(content.comm_id), content];
  if (data.method === "custom") return model.hear(data.content, views);
  Object.assign(model.state, data.state);
  for (const [at, [name]] of (data.buffer_paths ?? []).entries()) model.state[name] = views[at];
  if (type === "comm_open") await (await frontEnd).opened(model);
}

const frontEnd = globalThis.vsCodeRenderer ? vsCode(globalThis.vsCodeRenderer) : isolated;
let turn = Promise.resolve();

function exchange(sent) {
  turn = turn.then(async () => {
    for (const message of await toKernel(sent)) await handle(message);
  });
  return turn;
}

(async () => {
  for (;;) await exchange(null).then(() => new Promise((done) => setTimeout(done, 100)));
})();
