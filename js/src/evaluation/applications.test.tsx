import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { Evaluation } from "./index";

test("a cell of the confusion matrix opens its cases", async () => {
  const { root, click } = show(Evaluation, fixture("evaluation-labels"));
  expect(root.querySelectorAll(".matrix button")).toHaveLength(8);
  const cell = '.matrix [aria-label^="expected feature_request, given bug"]';
  root.querySelector<HTMLElement>(cell)?.click();
  await click("Cases");
  expect(root.textContent).toContain("5 attempts (expected feature_request, given bug)");
  expect(root.querySelectorAll(".cases li")).toHaveLength(5);
});

test("a failed object is shown beside the expected one", async () => {
  const { root, click } = show(Evaluation, fixture("evaluation-json"));
  expect(root.querySelector(".breakdown tbody th")?.textContent).toBe("due_date");
  await click("Cases");
  await click("Request 2");
  const marked = [...root.querySelectorAll(".differences :is(ins, mark)")];
  expect(marked.map((each) => each.textContent)).toEqual(['"2024-03-01"', '"2024-01-03"', "3"]);
});
