// The element that a view lives in. It outlasts the outputs that hold it.

function isDark(): boolean {
  const { jpThemeLight, vscodeThemeKind } = document.body.dataset;
  if (jpThemeLight) return jpThemeLight === "false";
  if (vscodeThemeKind) return !vscodeThemeKind.includes("light");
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
    this.element.dataset.lmSuppressShortcuts = "true";
    this.#followTheme();
    this.#rememberPlace(root);
  }

  #followTheme() {
    const { signal } = this.#closed;
    const apply = () => {
      this.element.dataset.theme = isDark() ? "dark" : "light";
    };
    const observer = new MutationObserver(apply);
    observer.observe(document.body, {
      attributeFilter: ["data-jp-theme-light", "data-vscode-theme-kind"],
    });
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
