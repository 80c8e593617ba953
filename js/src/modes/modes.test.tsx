import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { arrange } from "./board";
import { encloses, type Point } from "./geometry";
import { Modes } from "./index";
import type { Data, Mode } from "./types";

test("each card gets its own failures", () => {
  const [, members] = arrange(fixture("modes") as Data);
  expect(members.get("m3")?.map(({ ref }) => ref[0].slice(0, -1))).toEqual(
    Array(4).fill("refusal"),
  );
  expect(members.get(undefined)).toEqual([]);
});

test("the median of two sizes lies between them", () => {
  const data = fixture<Data>("modes");
  const { root } = show(Modes, { ...data, modes: data.modes.slice(0, 2) });
  expect(root.textContent).toContain("sizes 5 to 6, median 5.5");
});

test("only a model that can be called is advised to confirm", () => {
  const data = fixture<Data>("modes");
  const rate = { value: 0.5, low: 0, high: 1, size: 9 };
  const boundaries = [{ basis: "sample", rule: "n > 3", inside: rate, outside: rate }];
  const modes = data.modes.map((mode) => ({ ...mode, boundaries }) as Mode);
  const advises = (callable: boolean) =>
    show(Modes, { ...data, modes, callable }, { kernel: "ready" }).root.textContent?.includes(
      "modes.confirm",
    );
  expect([advises(true), advises(false)]).toEqual([true, false]);
});

test("a lasso leaves out what lies in its hollow", () => {
  const horseshoe = [0, 0, 9, 0, 9, 9, 6, 9, 6, 3, 3, 3, 3, 9, 0, 9].flatMap((x, at, all) =>
    at % 2 ? [] : [[x, all[at + 1]] as Point],
  );
  expect(encloses(horseshoe, [1, 8])).toBe(true);
  expect(encloses(horseshoe, [4, 8])).toBe(false);
});
