export type Piece = [kind: "same" | "removed" | "added", text: string];

/** Past this many pairs of words, the differing middle is shown as replaced whole. */
const MAX_PAIRS = 1_000_000;

function words(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+|\s+|./gsu) ?? [];
}

/** The edits from `a` to `b`, by their longest common subsequence. */
function align(a: string[], b: string[]): Piece[] {
  if (a.length * b.length > MAX_PAIRS) {
    return [
      ["removed", a.join("")],
      ["added", b.join("")],
    ];
  }
  const width = b.length + 1;
  const table = new Uint16Array((a.length + 1) * width);
  const common = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i * width + j] =
        a[i] === b[j] ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const pieces: Piece[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      pieces.push(["same", a[i++] ?? ""]);
      j++;
    } else if (j === b.length || (i < a.length && common(i + 1, j) >= common(i, j + 1))) {
      pieces.push(["removed", a[i++] ?? ""]);
    } else pieces.push(["added", b[j++] ?? ""]);
  }
  return pieces;
}

/** Joins changes that only a space parts, so that a rewritten phrase reads as one. */
function phrases(pieces: Piece[]): Piece[] {
  const joined: Piece[] = [];
  const run = { same: "", removed: "", added: "" };
  const flush = (...kinds: Piece[0][]) => {
    for (const kind of kinds) {
      if (run[kind]) joined.push([kind, run[kind]]);
      run[kind] = "";
    }
  };
  for (const [kind, text] of pieces) {
    if (kind !== "same" && run.same) {
      if (run.same === " " && run.removed && run.added) {
        run.removed += " ";
        run.added += " ";
        run.same = "";
      } else flush("removed", "added", "same");
    }
    run[kind] += text;
  }
  flush("removed", "added", "same");
  return joined;
}

export function diffWords(before: string, after: string): Piece[] {
  const [a, b] = [words(before), words(after)];
  const shortest = Math.min(a.length, b.length);
  let head = 0;
  while (head < shortest && a[head] === b[head]) head++;
  let tail = 0;
  while (tail < shortest - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return phrases([
    ["same", a.slice(0, head).join("")],
    ...align(a.slice(head, a.length - tail), b.slice(head, b.length - tail)),
    ["same", a.slice(a.length - tail).join("")],
  ]);
}

/** The change from one text to another. With `side`, only that text, with its own words marked. */
export function WordDiff(props: { before?: string; after?: string; side?: "before" | "after" }) {
  return (
    <span class={`text diff ${props.side ? "one-side" : ""}`}>
      {diffWords(props.before ?? "", props.after ?? "").map(([kind, text]) => {
        if (kind === "removed") return props.side !== "after" && <del>{text}</del>;
        return kind === "added" ? props.side !== "before" && <ins>{text}</ins> : text;
      })}
    </span>
  );
}
