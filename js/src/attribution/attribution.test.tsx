import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { Attribution } from "./index";
import { failures, linesOf } from "./lines";
import type { Data } from "./types";

test("a category counts a failure once, however many of its labels it has", () => {
  const data = fixture<Data>("attribution");
  data.labels_of = data.labels_of.map((_, row) => (row < 3 ? [0, 1] : []));
  const sizes = linesOf(data, failures(data)).map((line) => [line.name, line.rows.length]);
  expect(sizes).toEqual([
    ["Response Quality", 3],
    ["Typos", 3],
    ["Noisy", 3],
    ["No label", 37],
  ]);
});

test("with no kernel it says that cases were left out for size", () => {
  const { root } = show(Attribution, fixture("attribution-tight"));
  expect(root.textContent).toContain("left out for size");
});

test("with no failures it says what to do", () => {
  const { root } = show(Attribution, fixture("attribution-empty"));
  expect(root.textContent).toContain("study.evaluate()");
});
