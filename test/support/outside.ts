import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, test } from "vitest";

const folder = process.env.FLEETLAMP_TEST_DATA;

/** A path inside the folder of outside test data, which is not part of the project. */
function outsidePath(...parts) {
  if (!folder) throw new Error("FLEETLAMP_TEST_DATA is not set. Read outside data inside describeOutside.");
  const path = join(resolve(folder), ...parts);
  if (!existsSync(path)) throw new Error(`${path} does not exist. Check FLEETLAMP_TEST_DATA.`);
  return path;
}

/** `describe` for a suite that reads outside data. Without the data, the report lists it as skipped, and says why. */
export function describeOutside(name, define) {
  if (folder) describe(name, () => define(outsidePath));
  else test(name, (context) => context.skip("FLEETLAMP_TEST_DATA is not set"));
}
