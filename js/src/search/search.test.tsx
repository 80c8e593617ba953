import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { Search } from "./index";
import { apart, wrapped } from "./labels";
import { layOut } from "./layout";
import { build, type Data } from "./model";

const data = fixture<Data>("search");

test("counts reach every ancestor, as of the moment shown", () => {
  const failures = (moment: number) => data.outcomes.slice(2, 2 + moment).split("f").length - 1;
  for (const moment of [0, 25, 60]) {
    const { root } = build(data, moment);
    expect([root.visits, root.failures]).toEqual([moment, failures(moment)]);
  }
});

test("every node has its own place inside its branch's sector", () => {
  const tree = build(data);
  const { spots, sectors } = layOut(tree, new Set());
  expect(new Set(spots.map(({ angle, radius }) => `${angle} ${radius}`)).size).toBe(63);
  for (const { node, angle } of spots.slice(1)) {
    const sector = sectors.find((candidate) => node.lineage().includes(candidate.node));
    expect(sector && sector.start < angle && angle < sector.end).toBe(true);
  }
  const hidden = (tree.nodes[0]?.subtree().length ?? 0) - 1;
  expect(layOut(tree, new Set([0])).spots).toHaveLength(63 - hidden);
});

test("crowded names move apart, and stay within the picture", () => {
  expect(apart([0, 0, 0], 100)).toEqual([-15, 0, 15]);
  expect(apart([-80, 99, 100], 100)).toEqual([-80, 85, 100]);
});

test("steering is offered only with a kernel", async () => {
  expect(show(Search, data).root.textContent).not.toContain("Add budget");
  const { calls, click } = show(Search, { ...data, state: "paused" }, { kernel: "ready" });
  await click("Resume");
  await click("addition");
  await click("Dig here");
  expect(calls.map(([action]) => action)).toEqual(["resume", "select", "dig"]);
});

test("a report without texts still shows the tree's probes", async () => {
  const { root, click } = show(Search, fixture<Data>("search-bare"), { texts: false });
  await click("addition");
  await click("failed: Probe");
  expect(root.textContent).toContain("Texts were left out");
});

test("a long name takes a second line before it is cut", () => {
  const pen = { measureText: (text: string) => ({ width: text.length }) as TextMetrics };
  expect(wrapped(pen, "Adding up", 20, 4)).toEqual(["Adding up"]);
  expect(wrapped(pen, "Adding up the prices of goods", 20, 4)).toEqual([
    "Adding up the prices",
    "of goods",
  ]);
  expect(wrapped(pen, "x".repeat(30), 20, 4)).toEqual([`${"x".repeat(15)}…`]);
});
