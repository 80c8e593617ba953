// The little of JupyterLab's API that the extension uses. Its packages would add hundreds of
// megabytes to every install from source, for types alone.

export interface Context {
  path: string;
}

export interface Document {
  dispose(): void;
}

interface Cell {
  model: { type: string; sharedModel: { getSource(): string } };
}

export interface NotebookPanel {
  isDisposed: boolean;
  context: { ready: Promise<void> };
  content: {
    widgets: Cell[];
    model: { sharedModel: { insertCell(index: number, cell: object): void } };
  };
  sessionContext: {
    ready: Promise<void>;
    session?: { kernel?: { requestExecute(request: object): { done: Promise<unknown> } } };
  };
}

export interface App {
  commands: {
    addCommand(id: string, options: object): void;
    execute(id: string, args: object): Promise<unknown>;
  };
  docRegistry: {
    addFileType(type: object): void;
    addModelFactory(factory: object): void;
    addWidgetFactory(factory: object): void;
  };
  serviceManager: {
    contents: {
      get(path: string, options: object): Promise<{ content: { name: string }[] }>;
      save(path: string, model: object): Promise<unknown>;
      resolvePath(folder: string, name: string): string;
    };
    kernelspecs: {
      ready: Promise<void>;
      specs: { default: string; kernelspecs: Record<string, { display_name: string }> };
    };
  };
}

/** The launcher, or the command palette. */
export interface Menu {
  add?(item: object): void;
  addItem?(item: object): void;
}

/** The host's own copies of its packages, by name. */
export interface Packages {
  "@jupyterlab/apputils": {
    ICommandPalette: object;
    showErrorMessage(title: string, error: unknown): Promise<void>;
  };
  "@jupyterlab/launcher": { ILauncher: object };
  "@jupyterlab/notebook": {
    NotebookActions: {
      runCells(notebook: object, cells: Cell[], session: object): Promise<boolean>;
    };
  };
  "@jupyterlab/ui-components": { LabIcon: new (options: object) => object };
  "@lumino/widgets": { Widget: new () => object };
  "@jupyterlab/docregistry": {
    ABCWidgetFactory: new (options: object) => object;
    Base64ModelFactory: new () => object;
    DocumentWidget: new (options: object) => Document;
  };
}

export type Load = <Name extends keyof Packages>(name: Name) => Promise<Packages[Name]>;
