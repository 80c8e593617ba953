// Which cards are shown, and in what order.
import { type Case, hasWords, matches } from "../kit";
import { type Mode, SEVERITIES } from "./types";

const severity = (mode: Mode) => (mode.severity ? SEVERITIES.indexOf(mode.severity) : -1);

export const ORDERS: Record<string, (a: Mode, b: Mode) => number> = {
  "most telling": () => 0,
  size: (a, b) => b.size - a.size,
  severity: (a, b) => severity(b) - severity(a),
  name: (a, b) => a.name.localeCompare(b.name),
};

function facets(mode: Mode): string[] {
  if (mode.dismissed) return ["dismissed"];
  return [
    "all",
    ...(mode.only_probing ? ["only probing found"] : []),
    ...mode.boundaries.flatMap(({ outcome }) => (outcome ? [`boundary: ${outcome}`] : [])),
    ...(mode.severity ? [`severity: ${mode.severity}`] : []),
    ...mode.tags.map((tag) => `tag: ${tag}`),
    ...mode.labels.map(([label]) => `label: ${label}`),
  ];
}

/** Only filters that some card passes are offered. */
export function filtersOf(modes: Mode[]): string[] {
  return [...new Set(["all", ...modes.flatMap(facets).sort()])];
}

export function choose(
  modes: Mode[],
  wanted: { filter: string; order: string; query: string },
  casesOf: (mode: Mode) => Case[],
): Mode[] {
  const found = (mode: Mode) => {
    const rules = mode.boundaries.map(({ rule }) => rule);
    const own = [mode.id, mode.name, mode.description, mode.note, ...mode.tags, ...rules];
    return hasWords(own, wanted.query) || casesOf(mode).some((item) => matches(item, wanted.query));
  };
  return modes
    .filter((mode) => facets(mode).includes(wanted.filter) && found(mode))
    .sort(ORDERS[wanted.order]);
}
