import type { Rate } from "./types";

/** A share in whole percent. What is not quite none or all never reads as 0% or 100%. */
export function percent(share: number | null | undefined, digits = 0): string {
  if (share == null) return "–";
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  const extreme = (share > 0 && share < 0.01) || (share > 0.99 && share < 1);
  return `${(share * 100).toFixed(extreme ? Math.max(1, digits) : digits)}%`;
}

export function count(number: number, noun?: string, plural = `${noun}s`): string {
  const digits = number.toLocaleString("en-US");
  return noun ? `${digits} ${number === 1 ? noun : plural}` : digits;
}

/** A sum in dollars and cents. A small one keeps two digits that count. */
export function dollars(amount: number): string {
  const format =
    amount > 0 && amount < 0.1
      ? { minimumSignificantDigits: 2, maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return `$${amount.toLocaleString("en-US", format)}`;
}

export function intervalText(rate: Rate): string {
  return `${percent(rate.low).replace("%", "")}–${percent(rate.high)}`;
}

export function rateText(rate: Rate): string {
  if (!rate.size) return "no scored cases";
  return `${percent(rate.value)} (${intervalText(rate)}) of ${count(rate.size)}`;
}

export function categorical(index: number): string {
  return `var(--c${index % 8})`;
}

/** A fill from -1 (bad) through 0 (plain) to 1 (good), on which ordinary text stays readable. */
export function diverging(position: number): string {
  const strength = Math.round(Math.min(1, Math.abs(position)) * 100);
  const end = position < 0 ? "--bad-fill" : "--good-fill";
  return `color-mix(in oklab, var(${end}) ${strength}%, var(--plain-fill))`;
}

/** Each model's name beside its last part, or beside itself where that would be ambiguous. */
export function withShortNames(names: string[]): [name: string, short: string][] {
  const ends = names.map((name) => /^[\w./:-]+\/(.+)$/.exec(name)?.[1] ?? name);
  const distinct = new Set(ends).size === names.length;
  return names.map((name, at) => [name, (distinct && ends[at]) || name]);
}
