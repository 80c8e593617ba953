import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { type Data, Discovery } from "./index";

test("a chosen topic stays chosen when the topics change places", async () => {
  const data = fixture<Data>("discovery");
  const { root, click, update } = show(Discovery, data);
  const name = data.topics[0]?.name ?? "";
  await click(name);
  await update({ ...data, topics: data.topics.toReversed() });
  expect(root.querySelector("[aria-pressed=true]")?.textContent).toBe(name);
});

test("a run that asked nothing says why", () => {
  const data = { ...fixture<Data>("discovery"), found: [], stopped: "The helper wrote nothing." };
  const text = show(Discovery, data).root.textContent;
  expect(text).toContain("The helper wrote nothing.");
  expect(text).toContain("No case was asked");
});

test("a run that is starting shows its progress", () => {
  const data = { ...fixture<Data>("discovery"), found: [], stopped: null, running: true };
  const text = show(Discovery, data).root.textContent;
  expect(text).toContain("Asking: 0 of");
  expect(text).not.toContain("No case was asked");
});
