import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { labelled } from "./band";
import { Estimate } from "./index";
import type { Data } from "./types";

test("the model is ranked among the earlier ones", async () => {
  const { root, click } = show(Estimate, fixture<Data>("estimate"));
  await click("Earlier models");
  const names = [...root.querySelectorAll(".ranking .name")].map((cell) => cell.textContent);
  expect(names).toEqual(["strong", "new (estimated)", "partial", "weak"]);
});

test("an exact estimate has no margin, and an empty one says what to do", () => {
  const exact = show(Estimate, fixture<Data>("estimate-exact")).root.textContent;
  expect(exact).toContain("exact: every case has a score");
  expect(exact).not.toContain("Margin");
  expect(show(Estimate, fixture<Data>("estimate-empty")).root.textContent).toContain("tell");
});

test("names that would overlap give way to the extremes and the nearest", () => {
  const models = [0.9, 0.89, 0.52, 0.5, 0.1].map((value) => ({
    name: String(value),
    rate: { value, low: value, high: value, size: 1 },
    cases: { rows: [], total: 1 },
  }));
  const kept = labelled(models, (value) => 200 * value, 0.5);
  expect(kept.map((model) => model.name)).toEqual(["0.9", "0.1", "0.5"]);
});
