import { expect, test } from "vitest";
import {
  type Case,
  CaseDetail,
  diffWords,
  dollars,
  percent,
  points,
  referenceSpans,
  scale,
  WithCode,
} from "./index";
import { fixture, show } from "./testing";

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

test("shares and sums read as they do in Python's sentences", () => {
  const { shares, sums } = fixture<Record<string, [number, string][]>>("formats");
  expect(shares?.map(([share]) => [share, percent(share)])).toEqual(shares);
  expect(sums?.map(([sum]) => [sum, dollars(sum)])).toEqual(sums);
});

test("a difference that rounds to nothing has no sign", () => {
  expect([-0.25, -0.004, 0.004, 0.25].map((share) => points(share)).join(" ")).toBe("−25 0 0 +25");
});

test("ticks are round, and never finer than asked", () => {
  expect(scale([0, 55], [0, 100], 6, 1).ticks).toEqual([0, 10, 20, 30, 40, 50]);
  expect(scale([0, 2], [0, 100], 6, 1).ticks).toEqual([0, 1, 2]);
});

test("a conversation shows its prompt, reference, calls and notes, and fetches nothing", () => {
  const { root } = show(Detail, fixture("transcript").rows[0]);
  expect(root.textContent).toContain("Be kind to travellers.");
  expect(root.querySelector("details[open] mark.reference")?.textContent).toBe("OSLO");
  expect(root.querySelector(".trace .noted ins:last-of-type")?.textContent).toBeTruthy();
  expect(root.querySelector("[data-role=result] details")?.hasAttribute("open")).toBe(false);
  expect(root.textContent).toContain('"id": 12345678901234567890');
  expect(root.querySelector("mark.answer")?.textContent).toBe("Bergen");
  const sources = [...root.querySelectorAll("img")].map(({ src }) => src.slice(0, 15));
  expect(sources).toEqual(["data:image/webp"]);
});

test("a reference is marked as a whole word, also in a script without spaces", () => {
  const marked = (text: string, answer: string) =>
    referenceSpans(text, [answer]).map(({ start }) => start);
  expect(marked("15 or 5", "5")).toEqual([6]);
  expect(marked("首都是北京市", "北京")).toEqual([3]);
  expect(marked("in C++ (new)", "c++ (")).toEqual([3]);
});

test("backticks in a name mark code, which stays text", () => {
  const Name = ({ data }: { data: string }) => <WithCode text={data} />;
  const { root } = show(Name, "Leaves out `<b>tax</b>` and a ` sign");
  expect(root.querySelector("code")?.textContent).toBe("<b>tax</b>");
  expect(root.textContent).toBe("Leaves out <b>tax</b> and a ` sign");
});
