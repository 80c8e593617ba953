import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { Explorer } from "./explorer";
import { type Data, findings, type Linked, link, type Node, type Side } from "./tree";

test("the slider finds what Python finds, at every threshold", () => {
  const data = fixture<Data>("capabilities");
  const root = link(data.nodes)[0] as Linked;
  const ids = (side: Side, threshold: number) =>
    findings(root, side, threshold, data.min_scored)
      .map(({ id }) => id)
      .sort();
  const sweep = fixture<[number, string[], string[]][]>("capabilities-sweep");
  expect(sweep.map(([at]) => [at, ids("weak", at), ids("strong", at)])).toEqual(sweep);
});

test("cases that were left out are counted", () => {
  const data = fixture<Data>("capabilities");
  const { root } = show(Explorer, { ...data, cases: data.cases.slice(0, 40) });
  expect(root.textContent).toContain("200 cases left out");
});

test("a recording can be renamed but not probed, and a saved page neither", () => {
  const data = fixture<Data>("capabilities");
  const live = show(Explorer, data, { kernel: "ready" }).root.textContent;
  expect(live).toContain("Rename");
  expect(live).not.toContain("Probe this");
  const saved = show(Explorer, { ...data, can_search: true }).root.textContent;
  expect(saved).not.toMatch(/Rename|Probe this/);
});

test("a tree with no scores says what to do", () => {
  const { root } = show(Explorer, fixture<Data>("capabilities-empty"));
  expect(root.textContent).toContain("No case has a score yet");
});

test("a search with many matches draws the first rows, and the rest on request", async () => {
  const data = fixture<Data>("capabilities-empty");
  const [top] = data.nodes as [Node];
  const leaves = Array.from({ length: 90 }, (_, n) => ({ ...top, id: `leaf${n}`, parent: 0 }));
  const { root, type, click } = show(Explorer, { ...data, nodes: [top, ...leaves] });
  await type("[type=search]", "leaf");
  expect(root.querySelectorAll("[role=treeitem]")).toHaveLength(40);
  await click("Show all 90 rows");
  expect(root.querySelectorAll("[role=treeitem]")).toHaveLength(90);
});
