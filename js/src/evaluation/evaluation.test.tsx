import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { Evaluation } from "./index";

test("a status, a group and words narrow the cases together", async () => {
  const { root, click, type } = show(Evaluation, fixture("evaluation"));
  await click("wrong 10");
  await click("By group");
  await click("odd");
  expect(root.textContent).toContain("5 attempts (wrong, subject: odd)");
  await type("input", "SECRET 27?");
  expect(root.querySelectorAll(".cases li")).toHaveLength(1);
  await type("input", "nothing");
  expect(root.textContent).toContain("No case matches");
});

test("verdicts can be overruled only while a kernel answers", async () => {
  const live = show(Evaluation, fixture("evaluation"), { kernel: "ready" });
  await live.click("Secret 0?");
  await live.click("Mark correct");
  expect(live.calls).toEqual([["overrule", { id: "c0", repeat: 0, score: 1 }]]);
  expect(live.root.textContent).toContain("edits are not saved");

  const busy = show(Evaluation, fixture("evaluation"), { kernel: "busy" });
  await busy.click("Secret 0?");
  expect(busy.root.textContent).not.toContain("Mark correct");
});

test("a page that lacks some cases says so, also in a search", async () => {
  const { root, type } = show(Evaluation, fixture("evaluation-partial"));
  expect(root.textContent).toContain("left out for size");
  await type("input", "Q1");
  expect(root.textContent).toMatch(/\d+ cases left out for size could not be searched/);
});

test("a case under Overruled opens alone, though its id is part of others", async () => {
  const { root, click } = show(Evaluation, fixture("evaluation"));
  await click("Overruled");
  await click("c1");
  expect(root.querySelectorAll(".cases > li")).toHaveLength(1);
  expect(root.querySelector(".case")?.textContent).toContain("Secret 1?");
});

test("without texts, cases go by their ids", async () => {
  const { root, click } = show(Evaluation, fixture("evaluation-no-texts"), { texts: false });
  await click("c3");
  expect(root.textContent).toContain("Texts were left out");
});
