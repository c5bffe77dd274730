import { digest } from "../lib/hash.ts";
import { DAY, HOUR } from "../lib/time.ts";

/** A confirmation link, and an address that was never confirmed, last this long. */
export const CONFIRM_WITHIN = 2 * DAY;

export interface Limit {
  key: string;
  most: number;
  period: number;
}

/** What one use of the form counts against. The keys are hashes, so that they name nobody. */
export const confirmationLimits = (email: string, client: string): Record<"address" | "client" | "all", Limit> => ({
  address: { key: digest(mailboxOf(email)), most: 3, period: DAY },
  client: { key: digest(networkOf(client)), most: 20, period: HOUR },
  all: { key: "all", most: 1000, period: HOUR },
});

/** Many providers deliver a.b+c@ to ab@, so varying those would otherwise flood one mailbox. */
const mailboxOf = (email: string) => email.replace(/^[^@]*/, (local) => local.replace(/\+.*|\./g, ""));

/** One IPv6 client usually has a whole /64. */
function networkOf(client: string): string {
  if (!client.includes(":") || client.includes(".")) return client;
  const [before = [], after = []] = client.split("::").map((half) => half.split(":").filter(Boolean));
  const zeros = Array.from({ length: 8 - before.length - after.length }, () => "0");
  return [...before, ...zeros, ...after]
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16))
    .join();
}
