import * as z from "zod";

/** Internationalised domains are stored as punycode, which every SMTP server accepts. */
function normalize(address: string): string {
  const [, local, domain] = /^([^@]+)@([\p{L}\p{M}\p{N}.-]+)$/u.exec(address) ?? [];
  const url = `http://${domain}`;
  return (local && URL.canParse(url) ? `${local}@${new URL(url).hostname}` : address).toLowerCase();
}

/** One address, in lower case. It holds no space, comma, bracket or line break, so it is safe in a header. */
export const EmailAddress = z
  .string()
  .trim()
  .max(254)
  .transform(normalize)
  .refine((address) => z.regexes.html5Email.test(address) && /@.+\.[a-z][^.]+$/.test(address), "is not an address.");
