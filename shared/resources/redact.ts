import * as z from "zod";
import { Condition } from "../kubernetes/conditions.ts";

const LONGEST_MESSAGE = 1000;

// A password may contain a slash or an @. A port number, or the @ before an image digest, is no sign of a password.
const USER_INFO = /^([a-z][\w+.-]*:\/\/)(?:[^/:]*:(?!\d+\/).*|[^/]*)@(?!sha\d+:)/i;

// Argo CD takes an OCI registry without a scheme.
const BARE_USER_INFO = /^[^/:@]+:(?!\/\/|\d+\/).*@(?!sha\d+:)/;

// In running text, only the path after the host tells `user:password@host` from `user:name@example.com`.
const QUOTED_BARE_URL = /\b[\w.-]{1,100}:[^\s"'`@]{1,500}@[\w.-]{1,253}(:\d+)?\//g;

const SECRET_PARAMETER = /token|secret|passw|api.?key|auth|credential|^sig(nature)?$|-signature$/i;

// An environment variable's value, in Go's notation or in JSON, which may itself be quoted.
const QUOTED_VALUE = /(\bvalue\\*"?:\\*").*?(?=\\*"[,}]|$)/gis;

/** Without the user, password and query, any of which may be a credential. `git@host:path` holds none. */
export const redactUrl = (url: string): string =>
  url.replace(USER_INFO, "$1").replace(BARE_USER_INFO, "").replace(/\?.*/s, "");

/** For a link that must still work. Some CI systems name the run in the query, so only secret parameters go. */
export function redactLink(link: string): string {
  const url = Object.assign(new URL(link), { username: "", password: "" });
  for (const name of [...url.searchParams.keys()]) if (SECRET_PARAMETER.test(name)) url.searchParams.delete(name);
  return url.href;
}

/** Removes secrets from what controllers quote in messages: URLs, `helm template` commands and refused objects. */
export function redactMessage(message: string): string {
  const safe = message
    .slice(0, 4 * LONGEST_MESSAGE)
    .replace(/\b[a-z][\w+.-]{0,20}:\/\/[^\s"'`]+/gi, redactUrl)
    .replace(QUOTED_BARE_URL, redactUrl)
    .replace(/(--(?:password|token)[ =])[^\s`]+/g, "$1***")
    .replace(/(--set(?:-\w+)? [^\s=]+=).*?(?= --[a-z]|`|$)/gs, "$1***")
    .replace(QUOTED_VALUE, "$1***")
    .replace(/( value:)(?![\s"\\])[^\]]*/g, "$1***");
  return safe.length > LONGEST_MESSAGE ? `${safe.slice(0, LONGEST_MESSAGE)}…` : safe;
}

// Redacted while parsing, so that the original is never stored.
export const safeUrl = z.string().overwrite(redactUrl).optional();
export const safeMessage = z.string().overwrite(redactMessage).optional();
export const SafeConditions = z.array(Condition.extend({ message: safeMessage })).optional();

/** For a field that should name a Secret. Text that is no valid name, such as a key written in place, does not pass. */
export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9][a-z0-9./-]*$/)
  .optional();
