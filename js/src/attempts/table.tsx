// See probewidgets/views/attempts.py.
import { type Cases, count, FigureTable, HeldCases, Opens, useToggle } from "../kit";

export interface Data {
  statuses: string[];
  /** Each has a cell for each status. */
  origins: { origin: string; name: string; cells: Cases[] }[];
}

export function AttemptTable({ data }: { data: Data }) {
  const [chosen, toggle] = useToggle<string>();
  if (!data.origins.length) return null;
  const [origin, status = ""] = chosen?.split(" ") ?? [];
  const row = data.origins.find((each) => each.origin === origin);
  const cases = row?.cells[data.statuses.indexOf(status)];
  const figure = (total: number, key: string) =>
    total ? (
      <Opens open={key === chosen} onClick={() => toggle(key)}>
        <b>{count(total)}</b>
      </Opens>
    ) : (
      "0"
    );
  return (
    <>
      <FigureTable
        label="Attempts by status"
        heads={["Attempts", ...data.statuses]}
        rows={data.origins.map(({ origin, name, cells }) => [
          name,
          ...cells.map(({ total }, at) => figure(total, `${origin} ${data.statuses[at]}`)),
        ])}
      />
      {cases && <HeldCases key={chosen} cases={cases} query={{ origin, status }} />}
    </>
  );
}
