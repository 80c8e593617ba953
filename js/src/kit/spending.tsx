import { count } from "./format";

export interface Spending {
  role: string;
  model: string;
  calls: number;
  input_tokens: number;
  output_tokens: number;
  cost: number | null;
}

function dollars(cost: number | null): string {
  if (cost === null) return "no price";
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
}

/** Real calls by role. Replays are free, and are not in it. */
export function SpendingTable({ rows }: { rows: Spending[] }) {
  return (
    <table>
      <thead>
        <tr>
          <th>Role</th>
          <th>Model</th>
          {["Calls", "Tokens in", "Tokens out", "Cost"].map((name) => (
            <th key={name} class="num">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={`${row.role} ${row.model}`}>
            <td>{row.role}</td>
            <td class="text">{row.model}</td>
            <td class="num">{count(row.calls)}</td>
            <td class="num">{row.input_tokens ? count(row.input_tokens) : "–"}</td>
            <td class="num">{row.output_tokens ? count(row.output_tokens) : "–"}</td>
            <td class="num">{dollars(row.cost)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
