// The confusion matrix. With many classes it shows the most confused ones at full size, or all of
// them small. See probewidgets/views/breakdowns.py.
import { useState } from "preact/hooks";
import { Breakable, Button, count, diverging, percent, Select, usePage, useWidth } from "../kit";
import type { Cell, ChoosePart, Matrix } from "./types";

const FULL_SIZE = 16;
const LISTED = 8;
const FULL_SIZE_ON_A_PHONE = 7;
const MOVES: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

export function cellName({ labels }: Matrix, [a, b]: Cell): string {
  return `expected ${labels[a]}, given ${labels[b]}`;
}

/** The classes of the commonest confusions, in the matrix's order. */
function mostConfused({ cells, order }: Matrix, size: number): number[] {
  const drawn = new Set(order);
  const pairs = cells.filter(([a, b]) => a !== b && drawn.has(a) && drawn.has(b));
  const ranked = new Set([...pairs.flatMap((cell) => cell.slice(0, 2)), ...order]);
  const chosen = [...ranked].slice(0, size);
  return order.filter((each) => chosen.includes(each));
}

/** The arrow keys move to the next cell that has attempts. */
function moveFocus(event: KeyboardEvent) {
  const move = MOVES[event.key];
  const cell = (event.target as HTMLElement).closest("td");
  if (!move || !cell) return;
  event.preventDefault();
  const { rows } = event.currentTarget as HTMLTableElement;
  let [row, column] = [(cell.parentElement as HTMLTableRowElement).rowIndex, cell.cellIndex];
  while (rows[row]?.cells[column]) {
    [row, column] = [row + move[0], column + move[1]];
    const next = rows[row]?.cells[column]?.querySelector("button");
    if (next) return next.focus();
  }
}

function Grid(props: {
  matrix: Matrix;
  classes: number[];
  width: number;
  describe: (cell: Cell) => string;
  share: (cell: Cell) => number;
  onOpen: (cell: Cell) => void;
}) {
  const { matrix, classes, describe, share } = props;
  const [pointed, setPointed] = useState<Cell>();
  const { labels, cells } = matrix;
  const none = labels.length - 1;
  const axis = (side: 0 | 1) => [
    ...classes,
    ...(cells.some((c) => c[side] === none) ? [none] : []),
  ];
  const [down, across] = [axis(0), axis(1)];
  const byPlace = new Map(cells.map((cell) => [`${cell[0]} ${cell[1]}`, cell]));
  const drawn = (cell: Cell) => down.includes(cell[0]) && across.includes(cell[1]);
  const first = cells.find(drawn);
  const small = classes.length > FULL_SIZE;
  const fitsAcross = Math.min(6, props.width / 110 - 1);
  const upright = across.length > fitsAcross || across.some((b) => (labels[b]?.length ?? 0) > 16);
  const button = (cell: Cell) => (
    <button
      type="button"
      tabIndex={cell === first ? 0 : -1}
      aria-label={describe(cell)}
      title={describe(cell)}
      style={{
        background: diverging((cell[0] === cell[1] ? 1 : -1.6) * Math.sqrt(share(cell))),
      }}
      onClick={() => props.onOpen(cell)}
      onFocus={() => setPointed(cell)}
      onPointerEnter={() => setPointed(cell)}
    >
      {cell[2] < 1000 || !small ? count(cell[2]) : "+"}
    </button>
  );
  return (
    <div class="stack">
      <div class="matrix-box">
        <table
          class={`matrix ${small ? "tight" : ""} ${upright ? "upright" : ""}`}
          aria-label="Confusion matrix"
          onKeyDown={moveFocus}
        >
          <thead>
            <tr>
              <th class="corner">expected ↓ given →</th>
              {across.map((b) => (
                <th key={b} scope="col" class={pointed?.[1] === b ? "pointed" : undefined}>
                  <span title={labels[b]}>{labels[b]}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {down.map((a) => (
              <tr key={a}>
                <th scope="row" class={pointed?.[0] === a ? "pointed" : undefined}>
                  <span title={labels[a]}>
                    {small ? labels[a] : <Breakable text={labels[a]} />}
                  </span>
                </th>
                {across.map((b) => {
                  const cell = byPlace.get(`${a} ${b}`);
                  return <td key={b}>{cell && button(cell)}</td>;
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="small muted">
        {pointed ? describe(pointed) : "Right answers lie on the diagonal. A cell opens its cases."}
      </p>
    </div>
  );
}

export function Confusions({ matrix, onChoose }: { matrix: Matrix; onChoose: ChoosePart }) {
  const { labels, cells, order } = matrix;
  const [shown, setShown] = useState("confused");
  const [box, width] = useWidth();
  const totals = labels.map(() => 0);
  for (const [a, , attempts] of cells) totals[a] = (totals[a] ?? 0) + attempts;
  const share = ([a, , attempts]: Cell) => attempts / (totals[a] ?? 1);
  const describe = (cell: Cell) =>
    `${cellName(matrix, cell)}: ${count(cell[2], "attempt")}, ${percent(share(cell))} of the row`;
  const open = (cell: Cell) => onChoose(`cell ${cell[0]} ${cell[1]}`);
  const mistakes = cells.filter(([a, b]) => a !== b);
  const [page, pager] = usePage(mistakes, LISTED);
  const size = width < 520 ? FULL_SIZE_ON_A_PHONE : FULL_SIZE;
  const many = order.length > size;
  const classes = many && shown !== "all" ? mostConfused(matrix, size) : order;
  const options = [
    ["confused", `${size} most confused`],
    ["all", "all classes"],
  ] as const;
  const left = labels.length - 1 - order.length;
  return (
    <div class="stack">
      <div class="spread">
        {many && (
          <Select<string> label="Draw" value={shown} options={options} onChange={setShown} />
        )}
        <span class="small muted">
          Mean F1 {matrix.macro_f1.toFixed(2)} over {count(labels.length - 1, "class", "classes")}.
          {left > 0 && ` The ${count(left)} with the fewest failures are not drawn.`}
        </span>
      </div>
      <div class="confusions" ref={box}>
        <Grid {...{ matrix, classes, width, describe, share }} onOpen={open} />
        {mistakes.length > 0 && (
          <div class="stack">
            <table class="breakdown" aria-label="Commonest confusions">
              <thead>
                <tr>
                  <th>Expected</th>
                  <th>Given</th>
                  <th class="num">Attempts</th>
                </tr>
              </thead>
              <tbody>
                {page.map((cell) => (
                  <tr key={`${cell[0]} ${cell[1]}`}>
                    <th scope="row">
                      <Breakable text={labels[cell[0]]} />
                    </th>
                    <td class="label">
                      <Breakable text={labels[cell[1]]} />
                    </td>
                    <td class="num">
                      <Button kind="quiet" title={describe(cell)} onClick={() => open(cell)}>
                        {count(cell[2])}
                      </Button>
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
            {pager}
          </div>
        )}
      </div>
    </div>
  );
}
