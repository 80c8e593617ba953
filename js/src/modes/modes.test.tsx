import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { arrange, colours } from "./board";
import { Glimpse } from "./evidence";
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

test("a later card takes a free colour, or else that of the smallest card", () => {
  const sizes = { m1: 90, m2: 80, m4: 8, m5: 30, m6: 29, m7: 15, m8: 14, m9: 6 };
  const of = colours(Object.entries(sizes).map(([id, size]) => ({ id, size })));
  expect([of("m1"), of("m8"), of("m9")]).toEqual(["var(--c0)", "var(--c2)", of("m4")]);
});

test("an excerpt shows the answer, also when the evidence is far from it", () => {
  const response = `{"answer": "42"} ${"Then we go on. ".repeat(30)} 732 - 67 = 665`;
  const glimpse = (marks?: string[]) => {
    const item = { id: "a", question: "How many?", response, extracted: "42", marks };
    return show(() => <Glimpse item={item as never} />, null).root;
  };
  expect(glimpse().querySelector("mark.answer")?.textContent).toBe("42");
  const marked = glimpse(["732 - 67 = 665"]);
  expect(marked.querySelector("mark.evidence")?.textContent).toBe("732 - 67 = 665");
  expect(marked.textContent).toContain("Answer42");
});
