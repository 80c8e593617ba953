// Opens every tab and one of every kind of row in a view, and lists what cannot be read.
// It gives the faults, and the tabs that it saw.
async (frame) => {
  const faults = new Set();
  const label = (node) => `“${node.textContent.trim().slice(0, 40)}”`;
  /** Wide charts and traces scroll inside a box of their own, and pictures are cropped. */
  const OWN_BOX = ".scrolls, .trace, .icicle, .picture, svg, .sr-only";

  /** The parts of some boxes that their element's ancestors do not cut off. */
  function visible(boxes, element) {
    let [left, top, right, bottom] = [-1e9, -1e9, 1e9, 1e9];
    for (let up = element; up !== frame; up = up.parentElement) {
      if (getComputedStyle(up).overflow === "visible") continue;
      const box = up.getBoundingClientRect();
      [left, top] = [Math.max(left, box.left), Math.max(top, box.top)];
      [right, bottom] = [Math.min(right, box.right), Math.min(bottom, box.bottom)];
    }
    return [...boxes]
      .map((box) => ({
        left: Math.max(left, box.left),
        top: Math.max(top, box.top),
        right: Math.min(right, box.right),
        bottom: Math.min(bottom, box.bottom),
      }))
      .filter((box) => box.right - box.left > 1 && box.bottom - box.top > 1);
  }

  function inspect() {
    const edge = frame.getBoundingClientRect().right;
    if (document.documentElement.scrollWidth > innerWidth) faults.add("The page scrolls sideways.");
    const matrix = frame.querySelector(".matrix-box");
    if (matrix?.scrollWidth > matrix?.clientWidth) faults.add("The matrix scrolls sideways.");
    const lines = [];
    const range = new Range();
    const walker = document.createTreeWalker(frame, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      const element = node.parentElement;
      if (!node.data.trim() || !element.checkVisibility()) continue;
      range.selectNodeContents(node);
      const whole = range.getBoundingClientRect();
      const shown = visible(range.getClientRects(), element);
      lines.push(...shown.map((box) => ({ ...box, node })));
      if (!shown.length || element.closest(OWN_BOX)) continue;
      const right = Math.max(...shown.map((box) => box.right));
      const width = right - Math.min(...shown.map((box) => box.left));
      if (right > edge) faults.add(`${label(node)} is outside the view.`);
      if (width < Math.min(90, whole.width - 2)) faults.add(`${label(node)} is cut short.`);
      for (const word of shown.length > 1 ? node.data.matchAll(/(?<![a-z])[a-z]{2,12}(?![a-z])/gi) : []) {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        const tops = new Set([...range.getClientRects()].map(({ top }) => top));
        if (tops.size > 1) faults.add(`${label(node)} wraps inside a word.`);
      }
      if (shown.length > 2 && width < 90) faults.add(`${label(node)} is squeezed.`);
    }
    for (const [at, a] of lines.entries()) {
      for (const b of lines.slice(0, at)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (a.node === b.node || across < 2 || down < 5) continue;
        faults.add(`${label(a.node)} overlaps ${label(b.node)}.`);
      }
    }
  }

  const tried = new Set();
  const tabs = new Set();
  const tabOf = (tab) => tab.textContent.replace(/[\d,]+|[()]/g, "").trim();
  const kindOf = (control) => {
    if (control.role === "tab") return tabOf(control);
    const within = tabOf(frame.querySelector("[role=tab][aria-selected=true]") ?? frame.firstChild);
    const name = control.localName === "summary" ? tabOf(control).slice(0, 8) : control.className;
    return [within, control.parentElement.className, control.localName, name].join();
  };
  const OPENERS = "button[aria-expanded=false], details:not([open]) > summary, .line";
  for (;;) {
    await new Promise(requestAnimationFrame);
    inspect();
    const untried = (selector) =>
      [...frame.querySelectorAll(selector)].filter(
        (control) => control.checkVisibility() && !tried.has(kindOf(control)),
      );
    for (const tab of frame.querySelectorAll("[role=tab][aria-selected=true]")) {
      tabs.add(tabOf(tab));
      tried.add(kindOf(tab));
    }
    // Inner tabs come later in the page, and must be seen before an outer one hides them.
    const next = untried(OPENERS)[0] ?? untried("[role=tab]").at(-1);
    if (!next) return { faults: [...faults], tabs: [...tabs] };
    tried.add(kindOf(next));
    await (next.role === "tab" && globalThis.onLeave?.());
    next.click();
  }
};
