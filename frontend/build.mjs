// Bundles each file of frontend/vendor/ into static/vendor/, so that pages load nothing from
// another host. Slipway's own scripts, in static/js/, need no build.
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  metafile: true,
  entryPoints: readdirSync("frontend/vendor").map((name) => `frontend/vendor/${name}`),
  outdir: "static/vendor",
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".woff": "file", ".woff2": "file" },
  logLevel: "warning",
});

// These define globals that apps' own scripts expect.
for (const file of ["jquery/dist/jquery.min.js", "bootstrap/dist/js/bootstrap.bundle.min.js"]) {
  copyFileSync(`node_modules/${file}`, `static/vendor/${file.split("/").pop()}`);
}

// Minifying drops the notices that the licences ask for. Bootstrap's bundle holds Popper.
const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const folders = new Set([...bundled, "node_modules/jquery", "node_modules/@popperjs/core"]);
const notices = [...folders].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`));
  const texts = readdirSync(folder, { recursive: true })
    .filter((path) => /(^|\/)(licen[cs]e|authors)[^/]*$/i.test(path))
    .map((path) => readFileSync(`${folder}/${path}`, "utf8"));
  return [`==== ${name} ${version} (${license}) ====`, ...texts].join("\n\n");
});
writeFileSync("static/vendor/LICENSES.txt", notices.join("\n\n"));
