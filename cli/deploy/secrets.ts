import type { Variables } from "../../shared/config/config.ts";
import { fill, holdsSecret, mapValues } from "../../shared/config/placeholders.ts";
import { variablesFor } from "../config-file.ts";
import { UserError } from "../errors.ts";

// A Worker has 128 variables of 5 KB each. A few stay free.
const SLOTS = 120;
const SLOT_BYTES = 5000;

/** Splits a config into what may be bundled and what must be secret. A secret written in the file moves out of it. */
export function separateSecrets(raw: unknown, variables: Variables) {
  const values = new Map(Object.entries(variablesFor(raw, variables)));
  const config = mapValues(raw ?? {}, (value, path) => {
    if (value === null || value === "" || !holdsSecret(path) || /^\$\{\w+\}$/.test(String(value))) return value;
    const name = `FLEETLAMP_INLINE_${values.size}`;
    values.set(name, String(fill(value, variables)));
    return `\${${name}}`;
  });
  return { config, values: Object.fromEntries(values) };
}

/** One JSON object, cut into as many secrets as it needs. */
export function packSecrets(values: object): Record<string, string> {
  // Only visible ASCII is used, so that each character is one byte and no piece ends in a space that could be trimmed.
  const escaped = JSON.stringify(values).replace(
    /[^!-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const chunks = escaped.match(new RegExp(`.{1,${SLOT_BYTES}}`, "g")) ?? [];
  if (chunks.length > SLOTS) {
    const [size, most] = [escaped.length, SLOTS * SLOT_BYTES].map((bytes) => Math.ceil(bytes / 1000));
    throw new UserError(
      `The secrets add up to ${size} kB, and a Worker holds ${most} kB. Split the fleet with --name.`,
    );
  }
  return Object.fromEntries(chunks.map((chunk, index) => [`FLEETLAMP_SECRETS_${index}`, chunk]));
}
