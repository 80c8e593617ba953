import starter from "../../probewidgets/starter.json";
import type { App } from "./jupyter";

type Cell = { cell_type: string; source: string };

async function namesIn(app: App, folder: string): Promise<Set<string>> {
  const listing = await app.serviceManager.contents.get(folder, { content: true });
  return new Set(listing.content.map(({ name }) => name));
}

async function write(app: App, path: string, cells: Cell[]) {
  const { contents, kernelspecs } = app.serviceManager;
  await kernelspecs.ready;
  const { specs } = kernelspecs;
  const name = "python3" in specs.kernelspecs ? "python3" : specs.default;
  const content = {
    nbformat: 4,
    nbformat_minor: 5,
    metadata: { kernelspec: { name, display_name: specs.kernelspecs[name]?.display_name } },
    cells: cells.map((cell, index) => ({
      id: `cell-${index}`,
      metadata: {},
      ...cell,
      ...(cell.cell_type === "code" && { outputs: [], execution_count: null }),
    })),
  };
  await contents.save(path, { type: "notebook", format: "json", content });
}

/** Writes a starter notebook with a study file of its own, both under a free name. */
export async function starterNotebook(app: App, folder: string): Promise<string> {
  const taken = await namesIn(app, folder);
  let stem = "probe";
  for (let number = 1; taken.has(`${stem}.ipynb`) || taken.has(`${stem}.study`); number++) {
    stem = `probe${number}`;
  }
  const path = app.serviceManager.contents.resolvePath(folder, `${stem}.ipynb`);
  const cells = starter.new.map((cell) => ({
    ...cell,
    source: cell.source.replaceAll("probe.study", `${stem}.study`),
  }));
  await write(app, path, cells);
  return path;
}

/**
 * The notebook beside a study file, which is written if it is not there yet, and the code of the
 * cell that shows the study.
 */
export async function studyNotebook(app: App, study: string) {
  const slash = study.lastIndexOf("/");
  const [folder, name] = [study.slice(0, Math.max(0, slash)), study.slice(slash + 1)];
  const path = `${study}.ipynb`;
  // A JSON string is also a Python string, so no file name can turn into code.
  const cells = starter.study.map((cell) => ({
    ...cell,
    source: cell.source.replace("STUDY_PATH", () => JSON.stringify(name)),
  }));
  if (!(await namesIn(app, folder)).has(`${name}.ipynb`)) await write(app, path, cells);
  return { path, code: cells[0]?.source ?? "" };
}
