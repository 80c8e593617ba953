// A prebuilt extension is a Module Federation container: the host calls `init` with its shared
// packages, then `get` for the plugins.
import type { Load } from "./jupyter";
import { makePlugin } from "./plugin";

type Shared = Record<string, Record<string, { get(): Promise<() => never> }>>;

declare global {
  var _JUPYTERLAB: Record<string, object> | undefined;
}

let shared: Shared = {};

const load: Load = async (name) => {
  const [provider] = Object.values(shared[name] ?? {});
  if (!provider) throw new Error(`This application does not provide ${name}.`);
  return (await provider.get())();
};

globalThis._JUPYTERLAB ??= {};
globalThis._JUPYTERLAB.probewidgets = {
  init(scope: Shared) {
    shared = scope;
  },
  async get() {
    const plugin = await makePlugin(load);
    return () => ({ __esModule: true, default: plugin });
  },
};
