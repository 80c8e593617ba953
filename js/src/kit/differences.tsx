// Expected beside given, field by field. See probewidgets/views/differences.py.
import { Breakable } from "./marked";
import { Badge } from "./marks";
import type { Compared } from "./types";

const OUTCOMES: Record<string, string> = {
  value: "differs",
  type: "wrong type",
  order: "wrong order",
  extra: "not expected",
};

function Block({ tool, outcome, step, fields }: Compared) {
  // A call that is missing or extra says so once, and not for each argument.
  const whole = outcome === "not made" || outcome === "not expected";
  return (
    <tbody>
      {tool != null && (
        <tr class="call">
          <th colSpan={4} scope="rowgroup">
            {step != null && <span class="muted">step {step} </span>}
            <code>{tool}</code>{" "}
            <Badge tone={outcome === "matches" ? "good" : "bad"}>{outcome}</Badge>
          </th>
        </tr>
      )}
      {[...fields.entries()].map(([at, [place, how, expected, given]]) => (
        <tr key={at} class={how === "same" ? "muted" : undefined}>
          <th scope="row">
            <Breakable text={place} />
          </th>
          <td>{expected !== null && (how === "same" ? expected : <ins>{expected}</ins>)}</td>
          <td>{given !== null && (how === "same" ? given : <mark>{given}</mark>)}</td>
          <td class="how small">{how !== "same" && !whole && (OUTCOMES[how] ?? how)}</td>
        </tr>
      ))}
    </tbody>
  );
}

export function Differences({ blocks }: { blocks: Compared[] }) {
  const ofCalls = blocks[0]?.tool != null;
  return (
    <table class="differences" aria-label="Expected beside given">
      <thead>
        <tr>
          <th>{ofCalls ? "Argument" : "Field"}</th>
          <th>Expected</th>
          <th>{ofCalls ? "Made" : "Given"}</th>
          <td class="how" />
        </tr>
      </thead>
      {[...blocks.entries()].map(([at, block]) => (
        <Block key={at} {...block} />
      ))}
    </table>
  );
}
