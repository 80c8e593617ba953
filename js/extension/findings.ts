// Opening a study file shows what it holds now. The notebook and the folder may come from someone
// else, so no code of theirs runs.
import type { NotebookPanel, Packages } from "./jupyter";

// IPython imports from the notebook's folder before the installed packages.
const HIDE_FOLDER = `
_probewidgets_path = __import__("sys").path
__import__("sys").path = [entry for entry in _probewidgets_path if entry]`;
const RESTORE_FOLDER = `
__import__("sys").path = _probewidgets_path
del _probewidgets_path`;

/** Runs the cell that holds exactly this code. If the notebook has none, one is added on top. */
export async function showFindings(
  { NotebookActions }: Packages["@jupyterlab/notebook"],
  panel: NotebookPanel,
  code: string,
) {
  const { content, context, sessionContext } = panel;
  await Promise.all([context.ready, sessionContext.ready]);
  const kernel = sessionContext.session?.kernel;
  if (!kernel || panel.isDisposed) return;
  const ours = () =>
    content.widgets.filter(
      ({ model }) => model.type === "code" && model.sharedModel.getSource() === code,
    );
  if (!ours().length) content.model.sharedModel.insertCell(0, { cell_type: "code", source: code });
  const silently = (code: string) => kernel.requestExecute({ code, silent: true }).done;
  await silently(HIDE_FOLDER);
  try {
    await NotebookActions.runCells(content, ours().slice(0, 1), sessionContext);
  } finally {
    await silently(RESTORE_FOLDER);
  }
}
