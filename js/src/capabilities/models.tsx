import { CaseList, count, Opens, RateBar, useToggle } from "../kit";
import { Lead, rateOf } from "./figures";
import { type Data, holds, type Linked, type Other } from "./tree";

function Answers({ data, node, other }: { data: Data; node: Linked; other: Other }) {
  const label = `Attempts of ${other.model}`;
  const cases = other.cases.filter((item) => holds(node, item._home));
  const total = other.rows?.[node.at] ?? other.size[node.at];
  return (
    <div class="stack">
      <h4>{label}</h4>
      <CaseList
        key={`${node.id} ${other.model}`}
        {...{ label, cases, total, data }}
        query={{ node: node.id, words: "", failures: false, among: null, model: other.model }}
        pageSize={6}
      />
    </div>
  );
}

/** How the other models do in a node. A model's figures open its own attempts. */
export function Models({ data, node }: { data: Data; node: Linked }) {
  const [chosen, toggle] = useToggle<string>();
  const opened = data.others.find(({ model }) => model === chosen);
  const heads = [`Its ${data.measure}`, "Lead over it, in points"];
  return (
    <details open={data.others.length < 4}>
      <summary class="muted">{count(data.others.length, "other model")}</summary>
      <div class="stack">
        <div class="scrolls">
          <table class="stacks">
            <thead>
              <tr>
                {["Model", ...heads].map((head) => (
                  <th key={head}>{head}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {data.others.map((other) => {
                const { model } = other;
                const opens = {
                  label: model,
                  open: model === chosen,
                  onClick: () => toggle(model),
                };
                return (
                  <tr key={model}>
                    <th scope="row">{model}</th>
                    <td data-head={heads[0]}>
                      <Opens {...opens}>
                        <RateBar rate={rateOf(other, node.at)} baseline={node.rate.value} />
                      </Opens>
                    </td>
                    <td data-head={heads[1]}>
                      <Lead other={other} at={node.at} />
                    </td>
                  </tr>
                );
              })}
            </tbody>
          </table>
        </div>
        {data.models_left_out > 0 && (
          <p class="small muted">{count(data.models_left_out, "model")} left out for size.</p>
        )}
        {opened && <Answers data={data} node={node} other={opened} />}
        {opened && <h4>Attempts of {data.model}</h4>}
      </div>
    </details>
  );
}
