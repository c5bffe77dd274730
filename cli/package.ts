import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const { resolve } = createRequire(import.meta.url);

/** A file of this package, whether the code runs from its source or from dist/. */
export const packageFile = (path: string): string => join(dirname(resolve("fleetlamp/package.json")), path);

export const wranglerProgram = (): string => join(dirname(resolve("wrangler/package.json")), "bin/wrangler.js");
