import { count, dollars } from "./format";
import { FigureTable } from "./lists";

export interface Spending {
  role: string;
  model: string;
  calls: number;
  input_tokens: number;
  output_tokens: number;
  cost: number | null;
}

/** Real calls by role. Replays are free, and are not in it. */
export function SpendingTable({ rows }: { rows: Spending[] }) {
  return (
    <FigureTable
      label="Spending"
      heads={["Role and model", "Calls", "Tokens in", "Tokens out", "Cost"]}
      rows={rows.map((row) => [
        `${row.role}: ${row.model}`,
        ...[row.calls, row.input_tokens, row.output_tokens].map((n) => (n ? count(n) : "–")),
        row.cost === null ? "no price" : dollars(row.cost),
      ])}
    />
  );
}
