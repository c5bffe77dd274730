// Bundles the Worker into the one file that is tested and deployed.
import { mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** @hono/zod-openapi imports all of Zod, and so its messages in sixty languages. Fleetlamp uses only the English ones. */
const withoutZodLocales = {
  name: "without-zod-locales",
  setup: (bundler) => bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "export {}" })),
};

const { outputFiles } = await build({
  entryPoints: ["functions/index.ts"],
  bundle: true,
  format: "esm",
  conditions: ["workerd", "worker", "browser"],
  mainFields: ["browser", "module", "main"],
  alias: { "fleetlamp:config": "./config.js" },
  external: ["cloudflare:*", "node:*", "./config.js"],
  plugins: [withoutZodLocales],
  write: false,
});

// V8 keeps the source in memory, at twice the size if any character needs two bytes. esbuild escapes such characters,
// except in comments and regular expressions.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

mkdirSync("dist/worker", { recursive: true });
writeFileSync("dist/worker/index.js", outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));
