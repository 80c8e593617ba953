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

/** Writes a starter notebook under a free name, and gives its path. */
export async function starterNotebook(app: App, folder: string): Promise<string> {
  const taken = await namesIn(app, folder);
  let name = "probe.ipynb";
  for (let number = 1; taken.has(name); number++) name = `probe${number}.ipynb`;
  const path = app.serviceManager.contents.resolvePath(folder, name);
  await write(app, path, starter.new);
  return path;
}

/** The path of the notebook beside a study file, which is written if it is not there yet. */
export async function studyNotebook(app: App, study: string): Promise<string> {
  const slash = study.lastIndexOf("/");
  const [folder, name] = [study.slice(0, Math.max(0, slash)), study.slice(slash + 1)];
  const path = `${study}.ipynb`;
  if (!(await namesIn(app, folder)).has(`${name}.ipynb`)) {
    // A JSON string is also a Python string, so no file name can turn into code.
    const filled = (source: string) => source.replace("STUDY_PATH", () => JSON.stringify(name));
    await write(
      app,
      path,
      starter.study.map((cell) => ({ ...cell, source: filled(cell.source) })),
    );
  }
  return path;
}
