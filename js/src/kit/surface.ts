// The element that a view lives in. It outlasts the outputs that hold it.

function isDark(): boolean {
  const { jpThemeLight, vscodeThemeKind, theme: marimoTheme } = document.body.dataset;
  if (jpThemeLight) return jpThemeLight === "false";
  if (vscodeThemeKind) return !vscodeThemeKind.includes("light");
  const named = marimoTheme ?? document.documentElement.getAttribute("theme"); // Colab's.
  if (named === "dark" || named === "light") return named === "dark";
  return matchMedia("(prefers-color-scheme: dark)").matches;
}

export class Surface {
  readonly element = document.createElement("div");
  readonly content = document.createElement("div");
  #focused?: HTMLElement;
  #scrolled = new Map<Element, [number, number]>();
  #closed = new AbortController();

  /** A shadow root keeps the notebook's styles and maths typesetting away from the view. */
  constructor(css: string) {
    const root = this.element.attachShadow({ mode: "open" });
    const style = document.createElement("style");
    style.textContent = css;
    root.append(style, this.content, document.createElement("slot"));
    this.#guardKeys();
    this.#followTheme();
    this.#rememberPlace(root);
  }

  /** Listens on the window, so as to hear a key before the notebook does. */
  #guardKeys() {
    const onKey = (event: KeyboardEvent) => {
      const path = event.composedPath();
      if (!path.includes(this.element)) return;
      // Of the notebook's shortcuts, only saving works inside a view.
      const modified = event.ctrlKey || event.metaKey;
      const saving = modified && event.key === "s";
      this.element.toggleAttribute("data-lm-suppress-shortcuts", !saving);
      // JupyterLab cannot see a field inside a shadow root, and would cancel Enter in it.
      const inField = path[0] instanceof HTMLInputElement || path[0] instanceof HTMLTextAreaElement;
      if (inField && event.key === "Enter" && !modified) event.stopPropagation();
    };
    addEventListener("keydown", onKey, { capture: true, signal: this.#closed.signal });
  }

  #followTheme() {
    const { signal } = this.#closed;
    const apply = () => {
      this.element.dataset.theme = isDark() ? "dark" : "light";
    };
    const observer = new MutationObserver(apply);
    observer.observe(document.body, {
      attributeFilter: ["data-jp-theme-light", "data-vscode-theme-kind", "data-theme"],
    });
    observer.observe(document.documentElement, { attributeFilter: ["theme"] });
    signal.addEventListener("abort", () => observer.disconnect());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", apply, { signal });
    apply();
  }

  #rememberPlace(root: ShadowRoot) {
    root.addEventListener("focusin", (event) => {
      this.#focused = event.target as HTMLElement;
    });
    // Being taken out of the page also blurs, but then the focus is back before this timer.
    root.addEventListener("focusout", () =>
      setTimeout(() => {
        if (!root.activeElement) this.#focused = undefined;
      }),
    );
    const onScroll = ({ target }: Event) => {
      const box = target as Element;
      this.#scrolled.set(box, [box.scrollLeft, box.scrollTop]);
    };
    root.addEventListener("scroll", onScroll, { capture: true, passive: true });
  }

  /** Moves into a new output, with the focus and scrolling that the reader left. */
  moveTo(parent: Element) {
    parent.replaceChildren(this.element);
    for (const [box, [left, top]] of this.#scrolled) {
      if (box.isConnected) box.scrollTo(left, top);
      else this.#scrolled.delete(box);
    }
    this.#focused?.focus({ preventScroll: true });
  }

  close() {
    this.#closed.abort();
  }
}
