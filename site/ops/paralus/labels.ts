import { RequestError } from "../kit/request.ts";

/** `env=prod, region=eu`, as kubectl takes them. */
export function parseLabels(text: string): Record<string, string> {
  const pairs = text
    .replace(/\s*=\s*/g, "=")
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((pair) => {
      const [, key, value] = /^([^=]+)=([^=]*)$/.exec(pair) ?? [];
      if (key === undefined || value === undefined)
        throw new RequestError(0, "bad_label", `"${pair}" is not a label. Write key=value.`);
      return [key, value];
    });
  return Object.fromEntries(pairs);
}
