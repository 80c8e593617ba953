import { expect, test } from "vitest";
import { fixture, show } from "../kit/testing";
import { Overview } from "./index";

test("it shows the findings, the next step and how they were made", () => {
  const { root } = show(Overview, fixture("overview"));
  expect(root.querySelector(".findings")?.textContent).toContain("night scores 67%");
  expect(root.querySelector(".next code")?.textContent).toBe("study.failure_modes()");
  expect(root.querySelector(".figure-table")?.textContent).toContain("From the data2010");
});
