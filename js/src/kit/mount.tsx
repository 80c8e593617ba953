// The two ways into a view: as an anywidget, and from the HTML of probewidgets/widgets/markup.py.
import { render } from "preact";
import { Frame, type ViewComponent } from "./frame";
import { type Model, Session } from "./session";
import { KIT_CSS } from "./styles";
import { Surface } from "./surface";

interface Mounted {
  session: Session;
  surface: Surface;
  /** Holds a view beneath another, until the notebook's own copy of it arrives. */
  holder?: Element | null;
}

declare global {
  /** Filled by the widgets that link outputs to their kernel. */
  var probewidgetsModels: Map<string, Model> | undefined;
  var probewidgetsMounted: Map<string, Mounted[]> | undefined;
  /** Where an output is being inserted. Its script could not find it inside a shadow root. */
  var probewidgetsInserting: Element | undefined;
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

/** Shows a result that a button started, unless the notebook's output already holds it. */
function showBeneath(above: Element, key: string, html: string, model: Model) {
  globalThis.probewidgetsModels ??= new Map();
  globalThis.probewidgetsModels.set(key, model);
  dispatchEvent(new Event(`probewidgets:${key}`));
  if ((above.getRootNode() as ParentNode).querySelector(`[data-key="${key}"]`)) return;
  const holder = document.createElement("div");
  holder.className = "probewidgets-beneath probewidgets-holder";
  // This markup comes from our own kernel, which has escaped every text in it.
  holder.append(document.createRange().createContextualFragment(html));
  globalThis.probewidgetsInserting = holder;
  above.prepend(holder);
  globalThis.probewidgetsInserting = undefined;
}

/** Brings a view on screen once it is drawn. Under many cards it would go unseen. */
function reveal(key: string) {
  const [mounted] = remembered(key);
  mounted?.session.whenLoaded(() => mounted.surface.element.scrollIntoView({ block: "start" }));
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
    const surface = new Surface(KIT_CSS + css);
    session.onChange = () => {
      const { packet } = session;
      if (!packet) return;
      surface.element.querySelector(":scope > .probewidgets-summary")?.remove();
      render(<Frame View={View} session={session} packet={packet} />, surface.content);
    };
    session.onBeneath = (key, html, model, isNew) => {
      showBeneath(surface.element, key, html, model);
      if (isNew) reveal(key);
    };
    surface.content.addEventListener("click", ({ detail }) => session.clicked(detail), true);
    return { session, surface };
  }

  /** A refreshed output takes over its predecessor's element, and with it all UI state. */
  function mountIn(output: Element, key: string, inNotebook: boolean): Session {
    const copies = remembered(key);
    let mounted = copies.find(({ surface, holder }) => holder || !surface.element.isConnected);
    if (!mounted) {
      const fresh = mount();
      // The summary stays until the component has something to show.
      fresh.surface.element.append(...output.querySelectorAll(":scope > .probewidgets-summary"));
      copies.push(fresh);
      mounted = fresh;
      if (inNotebook) fresh.session.expectKernel();
      queueMicrotask(() => whenLinked(key, (model) => fresh.session.connect(model)));
    }
    mounted.holder?.remove();
    mounted.holder = output.closest(".probewidgets-holder");
    mounted.surface.moveTo(output);
    return mounted.session;
  }

  return {
    render({ model, el }: { model: Model; el: HTMLElement }) {
      const { session, surface } = mount();
      surface.moveTo(el);
      session.load(
        model.get("_first_version") as number,
        () => model.get("_first") as BufferSource,
      );
      session.expectKernel();
      session.connect(model);
      return () => {
        session.onChange = () => {};
        render(null, surface.content);
        surface.close();
      };
    },

    /** Finds the output by its key, since VS Code and others run a script away from its place. */
    embed(key: string, version: number, packed: string, inNotebook: boolean) {
      const waiting = `[data-key="${key}"]:has(> .probewidgets-summary)`;
      const root = globalThis.probewidgetsInserting ?? document;
      for (const output of root.querySelectorAll(waiting)) {
        const session = mountIn(output, key, inNotebook);
        session.load(version, () => fromBase64(packed));
        session.embedded(version);
      }
    },
  };
}
