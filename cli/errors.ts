/** An error that the user can fix. Its message is printed with no stack trace. */
export class UserError extends Error {}

/** The code of a system or TLS error, such as ENOENT. `fetch` keeps it on the cause. */
export function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return "code" in error && typeof error.code === "string" ? error.code : codeOf(error.cause);
}

export const isUntrustedIssuer = (code = ""): boolean => /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/.test(code);
