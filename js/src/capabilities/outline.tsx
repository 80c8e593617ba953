import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, count, Empty } from "../kit";
import { Figure, Finding, MARKS } from "./figures";
import type { Lens, Linked } from "./tree";

/** Rows drawn at first. A short query matches most nodes, and each keystroke must stay quick. */
const ROWS = { searching: 40, browsing: 300 };

/** The tree as rows. Arrow keys move and fold, and Enter chooses. */
export function Outline({ root, lens, measure }: { root: Linked; lens: Lens; measure: string }) {
  const { selected, matched } = lens;
  const box = useRef<HTMLDivElement>(null);
  const [opened, setOpened] = useState(new Set<string>());
  const [whole, setWhole] = useState<Pick<Lens, "matched">>();
  const [cursor, setCursor] = useState(selected.id);

  const leading = new Set([...(matched ?? [])].flatMap((node) => node.above));
  const isOpen = (node: Linked) => (matched ? leading.has(node) : opened.has(node.id));
  const shown = (node: Linked) => !matched || matched.has(node) || leading.has(node);
  const below = (node: Linked): Linked[] =>
    lens
      .sorted(node.children.filter(shown))
      .flatMap((child) => [child, ...(isOpen(child) ? below(child) : [])]);
  const all = root.children.length ? below(root) : [root];
  const most = Math.max(matched ? ROWS.searching : ROWS.browsing, all.indexOf(selected) + 1);
  const rows = whole && whole.matched === matched ? all : all.slice(0, most);
  const current = rows.find((node) => node.id === cursor) ?? rows[0];
  const element = (node?: Linked) =>
    box.current?.querySelector<HTMLElement>(`[data-at="${node?.at}"]`);

  useLayoutEffect(() => {
    setOpened((old) => new Set([...old, ...[...selected.above, selected].map(({ id }) => id)]));
    setCursor(selected.id);
  }, [selected.id]);
  const isListed = rows.includes(selected);
  useLayoutEffect(() => {
    // scrollIntoView would also scroll the notebook.
    const [list, row] = [box.current, element(selected)];
    if (!list || !row) return;
    const above = row.offsetTop < list.scrollTop;
    if (above || row.offsetTop + 2 * row.offsetHeight > list.scrollTop + list.clientHeight) {
      list.scrollTop = row.offsetTop - list.clientHeight / 3;
    }
  }, [selected.id, isListed]);

  function toggle(node: Linked) {
    const next = new Set(opened);
    if (!next.delete(node.id)) next.add(node.id);
    setOpened(next);
  }

  function onKey(event: KeyboardEvent, node: Linked, index: number) {
    const go = (to?: Linked) => element(to)?.focus();
    const moves: Record<string, () => void> = {
      ArrowDown: () => go(rows[index + 1]),
      ArrowUp: () => go(rows[index - 1]),
      Home: () => go(rows[0]),
      End: () => go(rows.at(-1)),
      ArrowRight: () => node.children.length && (isOpen(node) ? go(rows[index + 1]) : toggle(node)),
      ArrowLeft: () =>
        node.children.length && isOpen(node) ? toggle(node) : go(node.above.at(-1)),
      Enter: () => lens.choose(node),
      " ": () => lens.choose(node),
    };
    if (!moves[event.key]) return;
    event.preventDefault();
    moves[event.key]?.();
  }

  if (!rows.length) return <Empty title="No capability matches">Try fewer words.</Empty>;
  const holding = new Set([...lens.marked].flatMap((node) => node.above));
  const tree = (
    <div ref={box} class="outline scroll" role="tree" aria-label="Capabilities">
      {rows.map((node, index) => (
        <div
          key={node.id}
          role="treeitem"
          class={matched && !matched.has(node) ? "muted" : undefined}
          data-at={node.at}
          tabIndex={node === current ? 0 : -1}
          aria-level={Math.max(1, node.above.length)}
          aria-selected={node === selected}
          aria-expanded={node.children.length ? isOpen(node) : undefined}
          onFocus={() => setCursor(node.id)}
          onKeyDown={(event) => onKey(event, node, index)}
          onClick={(event) =>
            (event.target as HTMLElement).matches("[aria-expanded] .twisty")
              ? toggle(node)
              : lens.choose(node)
          }
        >
          <span class="label" style={{ paddingLeft: `${(node.above.length - 1) * 14}px` }}>
            <span class="twisty" aria-hidden="true" />
            <span class="name">{node.name}</span>
            <Finding node={node} lens={lens} />
            {holding.has(node) && !isOpen(node) && (
              <span class={`inside ${lens.side}`} title="Marked nodes inside">
                {MARKS[lens.side]}
                {[...lens.marked].filter((found) => found.above.includes(node)).length}
              </span>
            )}
          </span>
          <Figure node={node} lens={lens} />
        </div>
      ))}
    </div>
  );
  return (
    <div>
      <div class="heads small muted">
        <span>Capability</span>
        <span>{lens.other ? `Lead in points over ${lens.other.model}` : `Its ${measure}`}</span>
      </div>
      {tree}
      {rows.length < all.length && (
        <Button kind="quiet" onClick={() => setWhole({ matched })}>
          Show all {count(all.length, "row")}
        </Button>
      )}
    </div>
  );
}
