import { expect, test } from "vitest";
import { diffWords } from "./diff";
import { type Case, CaseDetail, percent } from "./index";
import { show } from "./testing";

const Detail = ({ data }: { data: Case }) => <CaseDetail item={data} />;

test("a diff marks only the words that changed", () => {
  expect(diffWords("Ann has 3 red pens.", "Bob has 12 blue pens.")).toEqual([
    ["removed", "Ann"],
    ["added", "Bob"],
    ["same", " has "],
    ["removed", "3 red"],
    ["added", "12 blue"],
    ["same", " pens."],
  ]);
});

test("a diff always gives back both texts", () => {
  const texts = [
    "",
    " ",
    "a",
    "a a",
    "a b a",
    "b, a b\n",
    "😀 a",
    "x ".repeat(900),
    "y ".repeat(900),
  ];
  for (const before of texts) {
    for (const after of texts) {
      const pieces = diffWords(before, after);
      const without = (kind: string) =>
        pieces.flatMap((piece) => (piece[0] === kind ? [] : piece[1])).join("");
      expect([without("added"), without("removed")]).toEqual([before, after]);
    }
  }
});

test("the answer is marked where it stands alone, also inside evidence", () => {
  const response = "So 2 + 2 = 5, says rule 15.";
  const { root } = show(Detail, { id: "a", response, extracted: "5", marks: ["2 + 2 = 5"] });
  const marks = [...root.querySelectorAll("mark")].map((mark) => [
    mark.className,
    mark.textContent,
  ]);
  expect(marks).toEqual([
    ["evidence", "2 + 2 = "],
    ["answer", "5"],
  ]);
  expect(root.querySelector("dd")?.textContent).toBe(response);
});

test("only none and all read as such", () => {
  const shares = [0, 0.0001, 0.004, 0.5, 0.996, 0.9999, 1, null];
  expect(shares.map((share) => percent(share)).join(" ")).toBe(
    "0% <0.1% 0.4% 50% 99.6% >99.9% 100% –",
  );
});
