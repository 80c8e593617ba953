import { useRef } from "preact/hooks";
import { type Data as Attempts, AttemptTable } from "../attempts/table";
import {
  Button,
  count,
  defineView,
  Empty,
  Notice,
  type Spending,
  SpendingTable,
  Stat,
  WithCode,
} from "../kit";
import css from "./style.css";

export interface Data extends Attempts {
  model: string;
  size: number;
  path: string | null;
  attempts: number;
  probes: number;
  /** `place` is among the views that follow this one. A result that was made later has none. */
  sections: { view: string; title: string; findings: string[]; place: number | null }[];
  /** Says which section cannot be shown, and why. */
  missing: string | null;
  next: { code: string; purpose: string };
  settings: [string, string][];
  spending: Spending[];
}

/** Each section is an output of its own, and they follow the overview's in order. */
function goToSection(inside: Element, index: number) {
  const { host } = inside.getRootNode() as ShadowRoot;
  const sections = ".probewidgets:not(.probewidgets-beneath > *)";
  const outputs = [...document.querySelectorAll<HTMLElement>(sections)];
  const target = outputs[outputs.findIndex((output) => output.contains(host)) + 1 + index];
  if (!target) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "start" });
}

function Method({ data }: { data: Data }) {
  return (
    <details>
      <summary>How it was made</summary>
      <div class="method stack">
        <table>
          <tbody>
            {data.settings.map(([label, text]) => (
              <tr key={label}>
                <th scope="row" class="setting muted">
                  {label}
                </th>
                <td class="text">{text}</td>
              </tr>
            ))}
          </tbody>
        </table>
        {data.spending.length > 0 && <SpendingTable rows={data.spending} />}
      </div>
    </details>
  );
}

export function Overview({ data }: { data: Data }) {
  const list = useRef<HTMLUListElement>(null);
  return (
    <>
      <div class="stats">
        <Stat label="Model" note={data.path ?? "in memory; study.save(path) keeps it"}>
          {data.model || "none yet"}
        </Stat>
        <Stat label="Cases">{count(data.size)}</Stat>
        <Stat label="Attempts" note={data.probes > 0 && `${count(data.probes)} on probes`}>
          {count(data.attempts)}
        </Stat>
      </div>
      {data.sections.length ? (
        <ul class="findings" aria-label="Findings" ref={list}>
          {data.sections.map(({ title, findings, place }) => (
            <li key={title}>
              {place === null ? (
                <span class="later">{title}</span>
              ) : (
                <Button
                  kind="quiet"
                  onClick={() => list.current && goToSection(list.current, place)}
                >
                  {title} ↓
                </Button>
              )}
              <div>
                {findings.map((sentence) => (
                  <p key={sentence}>
                    <WithCode text={sentence} />
                  </p>
                ))}
              </div>
            </li>
          ))}
        </ul>
      ) : (
        <Empty title="Nothing has been found yet">Results gather here as you run the verbs.</Empty>
      )}
      {data.sections.some(({ place }) => place === null) && (
        <p class="small muted">Run this cell again to add the views of the newer results below.</p>
      )}
      {data.missing && <Notice tone="warn">{data.missing}</Notice>}
      <AttemptTable data={data} />
      <p class="next">
        <b>Next</b> <code>{data.next.code}</code> {data.next.purpose}.
      </p>
      <Method data={data} />
    </>
  );
}

export default defineView(Overview, css);
