import preact from "@astrojs/preact";
import { defineConfig } from "astro/config";

export default defineConfig({
  srcDir: "site",
  publicDir: "site/public",
  outDir: "dist/site",
  cacheDir: ".astro/cache",
  integrations: [preact()],
  devToolbar: { enabled: false },
  // The Content-Security-Policy allows no inline style or script.
  build: { inlineStylesheets: "never" },
  vite: { cacheDir: ".astro/vite", build: { assetsInlineLimit: 0 } },
});
