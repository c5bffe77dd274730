import * as z from "zod";
import { isObject } from "../lib/collections.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../lib/time.ts";
import { suggest } from "./suggest.ts";

/** A mapping of settings. A key left empty is unset. Each unknown key gets a line of the message. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  const settings = z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => `is not a setting. ${suggest(key, known)}`).join("\n")
        : undefined,
  });
  const isSet = ([key, value]: [string, unknown]) => value !== null || !known.includes(key);
  return z.preprocess(
    (value) => (isObject(value) ? Object.fromEntries(Object.entries(value).filter(isSet)) : value),
    settings,
  );
}

/** YAML reads `name: 2024` and `env: true` as other types, though text is meant. */
const asText = (value: unknown) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value);

export const text = (most = 200) => z.preprocess(asText, z.string().trim().min(1).max(most));

const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/** A placeholder can only give text, so flags and numbers are read from text too. */
export const Flag = z.preprocess((value) => FLAGS.get(String(value).trim().toLowerCase()) ?? value, z.boolean());

/** A script that writes the file may give 3 as 3.0, which arrives here as text. */
export const integer = (least: number, most: number) =>
  z.preprocess(
    (value) => (typeof value === "string" && /^\s*\d+(\.0)?\s*$/.test(value) ? Number(value) : value),
    z.int().min(least).max(most),
  );

/** A lone value stands for a list of one. */
export const oneOrMore = <Item extends z.ZodType>(item: Item, most: number, least = 1) =>
  z.preprocess(
    (value) => (value === undefined || typeof value === "object" ? value : [value]),
    z.array(item).min(least).max(most),
  );

const fitsInAHeader = (value: string) => /^[\t -~]*$/.test(value);
const NOT_FOR_A_HEADER = "is sent in an HTTP header, so it may hold only ASCII characters, on one line.";

export const Secret = text(16_384).refine(fitsInAHeader, NOT_FOR_A_HEADER);

const MapValue = z.preprocess((value) => asText(value ?? ""), z.string().trim().max(16_384));

export const TextMap = z.record(z.string(), MapValue);

export const HeaderMap = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a header name. Write it like X-Api-Key, with no space or colon."),
  MapValue.refine(fitsInAHeader, NOT_FOR_A_HEADER),
);

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const DURATION_PART = /(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)\s*/g;

/** `90s` or `1h30m`, as milliseconds. */
const Duration = text(40).transform((value, context) => {
  if (value.replace(DURATION_PART, "") === "") {
    const parts = [...value.matchAll(DURATION_PART)];
    return Math.round(parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0), 0));
  }
  const message = /^[\d.]+$/.test(value)
    ? `has no unit. Write ${value}s for seconds or ${value}m for minutes.`
    : "is not a duration. Write it like 30s, 5m or 1h30m.";
  context.addIssue({ code: "custom", message });
  return z.NEVER;
});

export const durationBetween = (least: string, most: string) =>
  Duration.refine(
    (value) => value >= Duration.parse(least) && value <= Duration.parse(most),
    `must be between ${least} and ${most}.`,
  );

/** `75%`, as a fraction. */
export const Percentage = z
  .preprocess(asText, z.string().regex(/^(100|\d{1,2}(\.\d+)?)\s*%$/, "must be a percentage, like 75%."))
  .transform((value) => Number.parseFloat(value) / 100);

export const TimeZone = text().refine((timeZone) => {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}, "is not an IANA time zone. Write it like Europe/Berlin or UTC.");

const HttpUrl = text(2048)
  .refine((value) => URL.canParse(value) || !/^https?:\/\/[^/?#]*:.*@/i.test(value), {
    message: "has a password with a /, ? or # in it. Write those as %2F, %3F and %23.",
    abort: true,
  })
  .refine((value) => /^https?:\/\//i.test(value) && URL.canParse(value), {
    message: "must be a URL that starts with https:// or http://.",
    abort: true,
  });

export const WebUrl = HttpUrl.refine(
  (value) => !/^[^/]+\/\/[^/?#]*@/.test(value),
  "must not hold a user name or password. Send a header instead.",
);

export const isLoopback = (hostname: string): boolean => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(hostname);

const secure = (url: typeof HttpUrl) =>
  url.refine(
    (value) => /^https:/i.test(value) || isLoopback(new URL(value).hostname),
    "must use https, because credentials are sent to it. Plain http is for loopback only.",
  );

export const SecureUrl = secure(WebUrl);

/** May hold a user name and password. */
export const SecureUrlWithLogin = secure(HttpUrl);

/** Paths are added to it. */
const asBase = (url: typeof WebUrl) =>
  url.refine((value) => !/[?#]/.test(value), "must end before any ? or #.").transform((url) => url.replace(/\/+$/, ""));

export const BaseUrl = asBase(WebUrl);
export const SecureBaseUrl = asBase(SecureUrl);

/** An id from a name in any script. */
export const slug = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");

export const Id = text(100).refine(
  (value) => /^[\p{L}\p{M}\p{N}_-]+$/u.test(value),
  "may hold only letters, digits, hyphens and underscores.",
);
