// Text with some of its words marked.

export interface Span {
  start: number;
  end: number;
  kind: "answer" | "evidence" | "reference";
}

const TITLES = { answer: "The extracted answer", evidence: "Evidence", reference: "The reference" };
const MAX_REFERENCE_MARKS = 20;

// Chinese, Japanese and Thai put no spaces between words, so any place in them may start one.
const WORDY = /(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]/u;

function standsAlone(text: string, start: number, end: number): boolean {
  const joins = (at: number) => WORDY.test(text[at - 1] ?? "") && WORDY.test(text[at] ?? "");
  return !joins(start) && !joins(end);
}

/** The last place where the answer stands on its own, or else its last place at all. */
export function answerSpans(text: string, answer?: string): Span[] {
  const last = answer ? text.lastIndexOf(answer) : -1;
  if (!answer || last < 0) return [];
  let at = last;
  while (at >= 0 && !standsAlone(text, at, at + answer.length)) {
    at = at ? text.lastIndexOf(answer, at - 1) : -1;
  }
  const start = at < 0 ? last : at;
  return [{ start, end: start + answer.length, kind: "answer" }];
}

export function evidenceSpans(text: string, quotes: (string | null | undefined)[] = []): Span[] {
  return quotes.flatMap((quote) => {
    const start = quote ? text.indexOf(quote) : -1;
    return quote && start >= 0 ? { start, end: start + quote.length, kind: "evidence" } : [];
  });
}

/** Where an accepted answer stands on its own, in any letter case. */
export function referenceSpans(text: string, answers: string[] = []): Span[] {
  const patterns = answers
    .map((answer) => answer.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .filter(Boolean);
  return patterns
    .flatMap((pattern) => [...text.matchAll(new RegExp(pattern, "gi"))])
    .map((hit): Span => ({ start: hit.index, end: hit.index + hit[0].length, kind: "reference" }))
    .filter(({ start, end }) => standsAlone(text, start, end))
    .slice(0, MAX_REFERENCE_MARKS);
}

/** Where spans overlap, the later one shows. */
export function Marked({ text, spans }: { text: string; spans: Span[] }) {
  const cuts = [...new Set([0, ...spans.flatMap(({ start, end }) => [start, end])])];
  return cuts
    .sort((a, b) => a - b)
    .map((at, index) => {
      const piece = text.slice(at, cuts[index + 1]);
      const over = spans.findLast(({ start, end }) => start <= at && at < end);
      if (!over) return piece;
      return (
        <mark key={at} class={over.kind} title={TITLES[over.kind]}>
          {piece}
        </mark>
      );
    });
}

/** A name or a sentence, with what stands between backticks shown as code. */
export function WithCode({ text }: { text: string }) {
  return text
    .split(/`([^`\n]+)`/)
    .map((piece, at) => (at % 2 ? <code key={at}>{piece}</code> : piece));
}

/** A name such as `card_payment_fee`, which may wrap after each of its separators. */
export function Breakable({ text = "" }: { text?: string }) {
  return text.split(/(?<=[_/.])/).map((piece, at) => [at > 0 && <wbr key={at} />, piece]);
}
