import * as z from "zod";
import { DAY, HOUR, MINUTE, SECOND } from "../time.ts";

/** YAML reads `name: 2024` and `env: true` as other types, though text is meant. */
const asText = (value: unknown) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value);

export const text = (most = 200) => z.preprocess(asText, z.string().trim().min(1).max(most));

export const Secret = text(16_384);

export const TextMap = z.record(z.string(), z.preprocess(asText, z.string().trim()));

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const DURATION_PART = /(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)\s*/g;

/** `90s` or `1h30m`, as milliseconds. */
export const Duration = z.preprocess(asText, z.string().trim()).transform((value, context) => {
  if (value !== "" && value.replace(DURATION_PART, "") === "") {
    const parts = [...value.matchAll(DURATION_PART)];
    return Math.round(parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0), 0));
  }
  const message = /^[\d.]+$/.test(value)
    ? `has no unit. Write ${value}s for seconds or ${value}m for minutes.`
    : "is not a duration. Write it like 30s, 5m or 1h30m.";
  context.addIssue({ code: "custom", message });
  return z.NEVER;
});

export const durationOfAtLeastASecond = Duration.refine((value) => value >= SECOND, "must be at least 1s.");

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

export const WebUrl = text(2048).refine((value) => /^https?:\/\//i.test(value) && URL.canParse(value), {
  message: "must be a URL that starts with https:// or http://.",
  abort: true,
});

export const BaseUrl = WebUrl.transform((value) => value.replace(/\/+$/, ""));

export const isLoopback = (hostname: string): boolean => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(hostname);

const isPrivateEnough = (value: string) => /^https:/i.test(value) || isLoopback(new URL(value).hostname);
const NEEDS_TLS = "must use https, because credentials are sent to it. Plain http is for loopback only.";

export const SecureUrl = WebUrl.refine(isPrivateEnough, NEEDS_TLS);
export const SecureBaseUrl = SecureUrl.transform((value) => value.replace(/\/+$/, ""));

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
