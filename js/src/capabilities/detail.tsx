import { useRef, useState } from "preact/hooks";
import {
  ActionButton,
  Badge,
  Button,
  count,
  MadeBy,
  ProbeButton,
  RateBar,
  TextForm,
  Unsaved,
  useHost,
} from "../kit";
import { NodeCases } from "./cases";
import { Finding } from "./figures";
import { Models } from "./models";
import { type Among, type Crossing, type Data, type Lens, type Linked, tally } from "./tree";

const LISTED = 5;

function Rename({ node, saved }: { node: Linked; saved: boolean }) {
  const { act } = useHost();
  const [open, setOpen] = useState(false);
  const [edit, setEdit] = useState<number>();
  const box = useRef<HTMLDivElement>(null);
  function close() {
    setOpen(false);
    box.current?.querySelector("button")?.focus();
  }
  async function save(name: string) {
    const made = await act<{ edit: number }>("rename", { node: node.id, name });
    if (!made) return;
    setEdit(made.edit);
    close();
  }
  function undone() {
    setEdit(undefined);
    close();
  }
  return (
    <div ref={box} class="row">
      <Button aria-expanded={open} onClick={() => setOpen(!open)}>
        Rename
      </Button>
      {edit !== undefined && (
        <ActionButton action="undo" args={{ edit }} onDone={undone}>
          Undo
        </ActionButton>
      )}
      {edit !== undefined && !saved && <Unsaved />}
      {open && <TextForm label="New name" value={node.name} onSave={save} onCancel={close} />}
    </div>
  );
}

function Commonest(props: {
  title: string;
  crossing: Crossing | null;
  node: Linked;
  chosen?: number;
  onChoose: (code: number) => void;
}) {
  const [all, setAll] = useState(false);
  if (!props.crossing) return null;
  const found = tally(props.crossing, props.node);
  return (
    <div>
      <h4>{props.title}</h4>
      <ul aria-label={props.title}>
        {found.slice(0, all ? undefined : LISTED).map(([name, failures, key]) => (
          <li key={key}>
            <span class="num muted">{count(failures)}</span>
            <Button
              kind="quiet"
              aria-pressed={key === props.chosen}
              onClick={() => props.onChoose(key)}
            >
              {name}
            </Button>
          </li>
        ))}
      </ul>
      <span class="small muted">
        {!all && found.length > LISTED && (
          <Button kind="quiet" onClick={() => setAll(true)}>
            and {count(found.length - LISTED)} more
          </Button>
        )}
        {!found.length && "None for these failures."}
      </span>
    </div>
  );
}

/** The chosen node: its figures, what can be done with it, and its cases. */
export function Detail({ data, lens }: { data: Data; lens: Lens }) {
  const { kernel } = useHost();
  const node = lens.selected;
  const [choice, setChoice] = useState<{ node: string; among: Among }>();
  const among = choice?.node === node.id ? choice.among : null;
  const chooser = (kind: Among[0]) => {
    const chosen = among?.[0] === kind ? among[1] : undefined;
    const onChoose = (code: number) =>
      setChoice(code === chosen ? undefined : { node: node.id, among: [kind, code] });
    return { crossing: data[kind], node, chosen, onChoose };
  };
  const uncrossed = kernel === "ready" && !(data.modes && data.labels);
  return (
    <section class="card stack detail" aria-label="The chosen capability">
      <div class="spread">
        <div class="row">
          <h3>{node.name}</h3>
          {node.at > 0 && <code class="muted">{node.id}</code>}
          {node.at > 0 && <MadeBy maker={node.named_by} />}
          <Finding node={node} lens={lens} />
          {node.rate.size < data.min_scored && <Badge>too little data</Badge>}
        </div>
        {kernel === "ready" && (
          <div class="row no-print">
            <Rename key={node.id} node={node} saved={data.saved} />
            {data.can_search && <ProbeButton args={{ node: node.id }} />}
          </div>
        )}
      </div>
      <div class="row">
        <RateBar rate={node.rate} baseline={lens.overall} />
        {node.rate.size > 0 && node.rate.size < node.size && (
          <span class="small muted">scored, from {count(node.size, "case")}</span>
        )}
      </div>
      {node.about && node.about.replace(/\.$/, "") !== node.name && (
        <p class="muted">
          {node.named_by !== "model" && "Typical: "}
          {node.about}
        </p>
      )}
      {node.shaped && (
        <p class="small muted">
          Split off by how {data.model} does on similar cases, so it is ranked but never tested.
        </p>
      )}
      {data.others.length > 0 && <Models data={data} node={node} />}
      {node.failures > 0 && (data.modes || data.labels || uncrossed) && (
        <div class="crossed">
          <Commonest title="Failures by mode" {...chooser("modes")} />
          <Commonest title="Failures by error label" {...chooser("labels")} />
          {uncrossed && (
            <div class="no-print">
              <ActionButton action="cross">List failure modes and error labels</ActionButton>
            </div>
          )}
        </div>
      )}
      <NodeCases {...{ data, node, among }} />
    </section>
  );
}
