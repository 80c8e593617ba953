// For tests: view-models that Python wrote, and a view drawn with a recording host.
import { render } from "preact";
import { act as settle } from "preact/test-utils";
import type { ViewComponent } from "./frame";
import { type Host, HostContext } from "./host";
import { withShared } from "./shared";

declare global {
  interface ImportMeta {
    glob(pattern: string, options: object): Record<string, unknown>;
  }
}

const fixtures = import.meta.glob("../../fixtures/*.json", { eager: true, import: "default" });

// biome-ignore lint/suspicious/noExplicitAny: the test names the type, or lets the view do so.
export function fixture<Data = any>(name: string): Data {
  const data = fixtures[`../../fixtures/${name}.json`];
  if (!data) throw new Error(`There is no fixture ${name}. Run pytest tests/views to write it.`);
  return withShared(structuredClone(data) as Data);
}

export function show<Data>(View: ViewComponent<Data>, data: Data, given: Partial<Host> = {}) {
  const root = document.createElement("div");
  document.body.replaceChildren(root);
  const calls: [string, unknown][] = [];
  const host: Host = {
    kernel: "none",
    texts: true,
    act: async (action, args) => void calls.push([action, args]),
    select: (value) => void calls.push(["select", value]),
    ...given,
  };
  const update = (next: Data) =>
    settle(() =>
      render(
        <HostContext.Provider value={host}>
          <View data={next} />
        </HostContext.Provider>,
        root,
      ),
    );
  update(data);

  /** Clicks the first button whose label or text holds these words. */
  async function click(words: string) {
    const button = [...root.querySelectorAll("button")].find((candidate) =>
      (candidate.getAttribute("aria-label") ?? candidate.textContent).includes(words),
    );
    if (!button) throw new Error(`No button says ${words}.`);
    await settle(() => button.click());
  }

  async function type(selector: string, value: string) {
    const field = root.querySelector<HTMLInputElement>(selector);
    if (!field) throw new Error(`Nothing matches ${selector}.`);
    field.value = value;
    await settle(() => {
      for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind));
    });
  }

  return { root, calls, click, type, update };
}
