// Bundles each src/<name>/index.tsx into the Python package. Arguments limit it to those names.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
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

const views = readdirSync("src").filter((name) => existsSync(`src/${name}/index.tsx`));
const wanted = process.argv.slice(2);
await Promise.all((wanted.length ? wanted : views).map(buildView));
