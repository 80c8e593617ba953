// The two ways into a view: as an anywidget, and from the HTML of probewidgets/widgets/markup.py.
import { render } from "preact";
import baseCss from "./base.css";
import { Frame, type ViewComponent } from "./frame";
import partsCss from "./parts.css";
import { type Model, Session } from "./session";
import { Surface } from "./surface";

interface Mounted {
  session: Session;
  surface: Surface;
}

declare global {
  /** Filled by the widgets that link outputs to their kernel. */
  var probewidgetsModels: Map<string, Model> | undefined;
  var probewidgetsMounted: Map<string, Mounted[]> | undefined;
}

/** Outputs that left the page are remembered in case they come back, up to this many. */
const MAX_REMEMBERED = 60;

function remembered(key: string): Mounted[] {
  globalThis.probewidgetsMounted ??= new Map();
  const all = globalThis.probewidgetsMounted;
  if (!all.has(key)) all.set(key, []);
  for (const [old, copies] of all) {
    if (all.size <= MAX_REMEMBERED) break;
    if (old === key || copies.some(({ surface }) => surface.element.isConnected)) continue;
    for (const { surface } of copies) surface.close();
    all.delete(old);
  }
  return all.get(key) ?? [];
}

function whenLinked(key: string, use: (model: Model) => void) {
  const look = () => {
    const model = globalThis.probewidgetsModels?.get(key);
    if (model) use(model);
  };
  addEventListener(`probewidgets:${key}`, look);
  look();
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

export function defineView<Data>(View: ViewComponent<Data>, css = "") {
  function mount(): Mounted {
    const session = new Session();
    const surface = new Surface(baseCss + partsCss + css);
    session.onChange = () => {
      const { packet } = session;
      if (!packet) return;
      surface.element.querySelector(":scope > .probewidgets-summary")?.remove();
      render(<Frame View={View} session={session} packet={packet} />, surface.content);
    };
    // This markup comes from our own kernel, which has escaped every text in it.
    session.onBeneath = (html) =>
      surface.element.replaceChildren(document.createRange().createContextualFragment(html));
    return { session, surface };
  }

  return {
    render({ model, el }: { model: Model; el: HTMLElement }) {
      const { session, surface } = mount();
      surface.moveTo(el);
      session.load(0, () => model.get("_first") as BufferSource);
      session.connect(model);
      return () => {
        session.onChange = () => {};
        render(null, surface.content);
        surface.close();
      };
    },

    embed(output: HTMLElement, key: string, version: number, packed: string) {
      // A refreshed output takes over its predecessor's element, and with it all UI state.
      const copies = remembered(key);
      let mounted = copies.find(({ surface }) => !surface.element.isConnected);
      if (!mounted) {
        const fresh = mount();
        // The summary stays until the component has something to show.
        fresh.surface.element.append(...output.querySelectorAll(":scope > .probewidgets-summary"));
        copies.push(fresh);
        mounted = fresh;
        queueMicrotask(() => whenLinked(key, (model) => fresh.session.connect(model)));
      }
      mounted.surface.moveTo(output);
      mounted.session.load(version, () => fromBase64(packed));
      mounted.session.embedded(version);
    },
  };
}
