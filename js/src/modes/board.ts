import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { categorical, keyOf } from "../kit";
import type { Data, Failure, Item } from "./types";

export function colourOf(mode?: string): string {
  // The eighth colour is grey, which is kept for the unassigned.
  return mode ? categorical((Number(mode.slice(1)) - 1) % 7) : categorical(7);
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
