import { showFindings } from "./findings";
import type { App, Context, Load, Menu, NotebookPanel } from "./jupyter";
import { starterNotebook, studyNotebook } from "./notebooks";

const NEW = "probewidgets:new";
const STUDY = "probewidgets-study";
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<path d="M5 12 12 6h7M5 12l7 6h7m-7 0 7-6" fill="none" stroke="#7a7f87" stroke-width="1.4"/>
<g fill="#0072b2"><circle cx="4.5" cy="12" r="2.5"/><circle cx="12" cy="6" r="2.2"/>
<circle cx="19.5" cy="6" r="2.2"/></g>
<path d="m12 15 3 3-3 3-3-3zm7.5-6 3 3-3 3-3-3zm0 6 3 3-3 3-3-3z" fill="#d55e00"/></svg>`;

export async function makePlugin(load: Load) {
  const { ICommandPalette, showErrorMessage } = await load("@jupyterlab/apputils");
  const { ABCWidgetFactory, Base64ModelFactory, DocumentWidget } =
    await load("@jupyterlab/docregistry");
  const { LabIcon } = await load("@jupyterlab/ui-components");
  const { Widget } = await load("@lumino/widgets");
  const notebookPackage = await load("@jupyterlab/notebook");
  // Notebook 7 has no launcher.
  const launcherPackage = await load("@jupyterlab/launcher").catch(() => undefined);
  const icon = new LabIcon({ name: "probewidgets:icon", svgstr: ICON });

  /** With no format, JupyterLab never downloads the file, which may be large. */
  class UnreadFile extends Base64ModelFactory {
    get name() {
      return STUDY;
    }
    get fileFormat() {
      return null;
    }
  }

  function activate(app: App, palette: Menu | null, launcher?: Menu | null) {
    const open = (path: string) => app.commands.execute("docmanager:open", { path });
    const complain = (error: unknown) =>
      showErrorMessage("The notebook could not be opened", error);

    async function openStudy(study: string) {
      const { path, code } = await studyNotebook(app, study);
      // Notebook 7 opens it in another browser tab, which is out of our reach.
      const panel = (await open(path)) as NotebookPanel | undefined;
      if (panel?.sessionContext) await showFindings(notebookPackage, panel, code);
    }

    /** Its document gives way to the study's notebook. */
    class StudyOpener extends ABCWidgetFactory {
      createNewWidget(context: Context) {
        const document = new DocumentWidget({ context, content: new Widget() });
        // Closing it before it has loaded stops JupyterLab from copying the file as a checkpoint.
        setTimeout(() => {
          openStudy(context.path).catch(complain);
          document.dispose();
        });
        return document;
      }
    }

    app.commands.addCommand(NEW, {
      label: "Probe a model",
      caption: "Open a starter notebook for probewidgets",
      icon: ({ isPalette }: { isPalette?: boolean }) => (isPalette ? undefined : icon),
      execute: ({ cwd = "" }: { cwd?: string }) =>
        starterNotebook(app, cwd).then(open).catch(complain),
    });
    const kernelIconUrl = `data:image/svg+xml,${encodeURIComponent(ICON)}`;
    launcher?.add?.({ command: NEW, category: "Notebook", rank: 10, kernelIconUrl });
    palette?.addItem?.({ command: NEW, category: "probewidgets", args: { isPalette: true } });
    app.docRegistry.addFileType({
      name: STUDY,
      displayName: "Study",
      extensions: [".study"],
      icon,
    });
    app.docRegistry.addModelFactory(new UnreadFile());
    app.docRegistry.addWidgetFactory(
      new StudyOpener({
        name: "Study notebook",
        modelName: STUDY,
        fileTypes: [STUDY],
        defaultFor: [STUDY],
        readOnly: true,
      }),
    );
  }

  return {
    id: "probewidgets:plugin",
    description: "A launcher card for a starter notebook, and notebooks for .study files.",
    autoStart: true,
    optional: [ICommandPalette, launcherPackage?.ILauncher].filter(Boolean),
    activate,
  };
}
