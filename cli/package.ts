import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);
const { resolve } = require;

/** A file of this package, whether the code runs from its source or from dist/. */
export const packageFile = (path: string): string => join(dirname(resolve("fleetlamp/package.json")), path);

/** The package picks the binary for this platform. */
export const workerdProgram = (): string => require("workerd").default;

export const wranglerProgram = (): string => join(dirname(resolve("wrangler/package.json")), "bin/wrangler.js");
