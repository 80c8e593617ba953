// Bundles each src/<name>/index.tsx and the JupyterLab extension into the Python package.
// Arguments limit it to those names.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build, transform } from "esbuild";

const MAX_BYTES = 100_000;

// Styles go into each view's shadow root, so they are bundled as text.
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    });
  },
};

async function buildView(name) {
  const outfile = `../probewidgets/widgets/static/${name}.js`;
  await build({
    entryPoints: [`src/${name}/index.tsx`],
    outfile,
    bundle: true,
    minify: true,
    target: "es2022",
    // A classic script runs at once, so a refreshed output never flickers.
    format: "iife",
    globalName: "probewidgetsView",
    plugins: [cssAsText],
  });
  const { size } = statSync(outfile);
  console.log(`${name}: ${(size / 1000).toFixed(1)} KB`);
  if (size >= MAX_BYTES) throw new Error(`${name} is over ${MAX_BYTES} bytes.`);
  if (/<!--|<script/i.test(readFileSync(outfile, "utf8"))) {
    throw new Error(`${name} holds markup that would break the script element around it.`);
  }
}

async function buildExtension() {
  const folder = "../probewidgets/labextension";
  rmSync(folder, { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: ["extension/index.ts"],
    outdir: `${folder}/static`,
    // JupyterLab lets browsers cache this file for good, so its name must follow its content.
    entryNames: "remoteEntry.[hash]",
    bundle: true,
    minify: true,
    target: "es2022",
    metafile: true,
  });
  const [, version] = readFileSync("../probewidgets/version.py", "utf8").match(/= "(.+)"/);
  const load = `static/${basename(Object.keys(metafile.outputs)[0])}`;
  const manifest = {
    name: "probewidgets",
    version,
    description: "Starter notebooks for probewidgets.",
    jupyterlab: { extension: true, _build: { load, extension: "./extension" } },
  };
  writeFileSync(`${folder}/package.json`, JSON.stringify(manifest, null, 2));
  const install = { packageManager: "python", packageName: "probewidgets" };
  writeFileSync(`${folder}/install.json`, JSON.stringify(install, null, 2));
}

const views = readdirSync("src").filter((name) => existsSync(`src/${name}/index.tsx`));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...views, "extension"];
await Promise.all(
  wanted.map((name) => (name === "extension" ? buildExtension() : buildView(name))),
);
