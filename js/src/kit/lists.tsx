import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./controls";
import { count } from "./format";
import { WithCode } from "./marked";

/** The buttons that turn the pages of a list of `length` items. */
export function Pager(props: {
  page: number;
  size: number;
  length: number;
  note?: ComponentChildren;
  onTurn: (page: number) => void;
}) {
  const { page, size, length, note } = props;
  const last = Math.ceil(length / size) - 1;
  if (last <= 0 && !note) return null;
  const turn = (label: string, to: number) => {
    const possible = 0 <= to && to <= last;
    return (
      <Button
        class="no-print"
        aria-disabled={!possible}
        onClick={() => possible && props.onTurn(to)}
      >
        {label}
      </Button>
    );
  };
  return (
    <div class="spread small muted">
      <span>{note}</span>
      {last > 0 && (
        <span class="row">
          <span class="num" aria-live="polite">
            {count(page * size + 1)}–{count(Math.min(length, (page + 1) * size))} of {count(length)}
          </span>
          {turn("Previous", page - 1)}
          {turn("Next", page + 1)}
        </span>
      )}
    </div>
  );
}

/** One page of some items, and the buttons that turn it. It opens at the item at `first`. */
export function usePage<Item>(
  items: readonly Item[],
  size: number,
  { first = 0, note }: { first?: number; note?: ComponentChildren } = {},
): [Item[], ComponentChildren] {
  const [wanted, setPage] = useState(Math.floor(first / size));
  const { length } = items;
  const page = Math.min(wanted, Math.max(0, Math.ceil(length / size) - 1));
  const pager = <Pager {...{ page, size, length, note }} onTurn={setPage} />;
  return [items.slice(page * size, (page + 1) * size), pager];
}

/** A name and its figures. The name opens the children beneath, if there are any. */
export function OpenRow(props: {
  name: string;
  figures: ComponentChildren;
  children?: ComponentChildren;
  /** Whether it is open, for a row whose figures hold buttons that open it. */
  state?: [boolean, (open: boolean) => void];
}) {
  const own = useState(false);
  const [open, setOpen] = props.state ?? own;
  const onFigures = ({ target }: Event) =>
    (props.state && (target as Element).closest("button")) || setOpen(!open);
  return (
    <div class="open-row stack">
      <div class="spread">
        {props.children ? (
          <Button kind="quiet" class="name" aria-expanded={open} onClick={() => setOpen(!open)}>
            <span>
              <WithCode text={props.name} />
            </span>
          </Button>
        ) : (
          <span class="name">
            <WithCode text={props.name} />
          </span>
        )}
        {/* biome-ignore lint/a11y: the name's button does the same for the keyboard. */}
        <div class="figures" onClick={onFigures}>
          {props.figures}
        </div>
      </div>
      {open && props.children}
    </div>
  );
}

/** A table whose first column names each row, and whose other columns hold figures. */
export function FigureTable(props: {
  label: string;
  heads: string[];
  rows: [name: string, ...figures: ComponentChildren[]][];
}) {
  return (
    <table
      class={`figure-table ${props.heads.length > 4 ? "stacks" : ""}`}
      aria-label={props.label}
    >
      <thead>
        <tr>
          {props.heads.map((head, at) => (
            <th key={head} class={at ? "num" : undefined}>
              {head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.rows.map(([name, ...figures]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {figures.map((figure, at) => (
              <td key={props.heads[at + 1]} class="num" data-head={props.heads[at + 1]}>
                {figure}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
