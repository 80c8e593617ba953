import { type Data, RIGHT } from "./types";

/** One line of the chart, and the rows that it counts. */
export interface Line {
  key: string;
  name: string;
  kind: "category" | "label" | "rest";
  rows: number[];
  colour?: number;
  meaning?: string;
}

/** Every row but those with no reference that the judge found right. */
export function failures(data: Data): number[] {
  const unscored = new Set(data.unscored);
  return data.grades.flatMap((grade, row) => (grade === RIGHT && unscored.has(row) ? [] : [row]));
}

/** Categories by size, each followed by its labels by size, and last what has no label. */
export function linesOf(data: Data, rows: number[]): Line[] {
  const having = data.labels.map((): number[] => []);
  for (const row of rows) for (const label of data.labels_of[row] ?? []) having[label]?.push(row);
  const bySize = (a: Line, b: Line) => b.rows.length - a.rows.length;
  const categories = [...new Set(data.labels.map((label) => label.category))];
  const groups = categories.map((name, colour) => {
    const labels = data.labels
      .flatMap((label, at): Line[] => {
        const own = having[at] ?? [];
        if (label.category !== name || !own.length) return [];
        return [{ ...label, key: `label:${label.name}`, kind: "label", rows: own, colour }];
      })
      .sort(bySize);
    const all = [...new Set(labels.flatMap((line) => line.rows))].sort((a, b) => a - b);
    const head: Line = { key: `category:${name}`, name, kind: "category", rows: all, colour };
    return { head, labels };
  });
  const bare = rows.filter((row) => !data.labels_of[row]?.length);
  const rest = (name: string, right: boolean): Line => ({
    key: name,
    name,
    kind: "rest",
    rows: bare.filter((row) => (data.grades[row] === RIGHT) === right),
  });
  return [
    ...groups
      .sort((a, b) => bySize(a.head, b.head))
      .flatMap(({ head, labels }) => (categories.length > 1 ? [head, ...labels] : labels)),
    rest("Graded right, though scored as a failure", true),
    rest("No label", false),
  ].filter((line) => line.rows.length);
}
