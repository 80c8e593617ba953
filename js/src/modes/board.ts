import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { categorical, keyOf } from "../kit";
import type { Data, Failure, Item } from "./types";

// The eighth colour is grey, which is kept for the unassigned.
const COLOURS = 7;

/** m1 to m7 keep a colour each. A later mode takes the one that marks the fewest failures. */
export function colours(modes: { id: string; size: number }[]): (mode?: string) => string {
  const numbered = modes.map((mode) => ({ ...mode, at: Number(mode.id.slice(1)) - 1 }));
  const marked: number[] = Array(COLOURS).fill(0);
  const chosen = new Map<string | undefined, number>();
  for (const { id, size, at } of numbered.sort((a, b) => a.at - b.at)) {
    const colour = at < COLOURS ? at : marked.indexOf(Math.min(...marked));
    marked[colour] = (marked[colour] ?? 0) + size;
    chosen.set(id, colour);
  }
  return (mode) => categorical(chosen.get(mode) ?? COLOURS);
}

/** Every failure, and those of each mode. The unassigned are under `undefined`. */
export function arrange(data: Data): [Failure[], Map<string | undefined, Failure[]>] {
  const all = data.failures.map(
    ([id, repeat, x, y]): Failure => ({ key: keyOf({ id, repeat }), ref: [id, repeat], x, y }),
  );
  const members = new Map<string | undefined, Failure[]>();
  let first = 0;
  for (const { id, size } of data.modes) {
    const own = all.slice(first, first + size);
    for (const failure of own) failure.mode = id;
    members.set(id, own);
    first += size;
  }
  return [all, members.set(undefined, all.slice(first))];
}

/** What all parts of the view share. */
export interface Board {
  data: Data;
  failures: Failure[];
  membersOf(mode?: string): Failure[];
  colourOf(mode?: string): string;
  cases: Map<string, Item>;
  /** The keys of the selected failures. */
  picked: Set<string>;
  pick(keys: Iterable<string>): void;
  editable: boolean;
  /** Makes an edit that removes the control which made it, so the focus needs somewhere to go. */
  edit(action: string, args: object): Promise<boolean>;
}

export const BoardContext = createContext<Board | null>(null);

export function useBoard(): Board {
  return useContext(BoardContext) as Board;
}
