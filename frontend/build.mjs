// Bundles each file of frontend/vendor/ into static/vendor/, so that pages load nothing from
// another host. Slipway's own scripts, in static/js/, need no build.
import { copyFileSync, readdirSync } from "node:fs";
import { build } from "esbuild";

await build({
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
