import * as z from "zod";
import { UserError } from "../errors.ts";
import { ask, canAsk } from "../prompt.ts";
import type { Account } from "./account.ts";

const Changeset = z.object({
  updated: z.array(z.object({ modified: z.boolean().optional() })),
  conflicting: z.array(z.unknown()),
});

interface DomainRequest {
  worker: string;
  domain: string;
  /** The user has agreed that whatever the domain points to today is replaced. */
  replace: boolean;
}

/** wrangler can do this too, but outside a terminal it replaces an existing DNS record without asking. */
export async function attachDomain(account: Account, { worker, domain, replace }: DomainRequest): Promise<void> {
  const script = `/workers/scripts/${worker}`;
  const origins = [{ hostname: domain }];
  const changes = await account.call("POST", `${script}/domains/changeset?replace_state=true`, Changeset, origins);
  const hasRecord = changes.conflicting.length > 0;
  const hasWorker = changes.updated.some(({ modified }) => modified);
  if ((hasRecord || hasWorker) && !replace)
    await confirmReplacing(`${domain} ${hasRecord ? "already has a DNS record" : "belongs to another Worker"}.`);

  const overrides = {
    override_scope: true,
    override_existing_origin: hasWorker,
    override_existing_dns_record: hasRecord,
  };
  await account.call("PUT", `${script}/domains/records`, z.unknown(), { ...overrides, origins });
  // Only now, so that the page has an address at every moment.
  await account.call("POST", `${script}/subdomain`, z.unknown(), { enabled: false, previews_enabled: false });
}

async function confirmReplacing(conflict: string): Promise<void> {
  if (canAsk() && /^y(es)?$/i.test(await ask(`${conflict} Point it to Fleetlamp instead? (y/N)`))) return;
  throw new UserError(
    `${conflict} Fleetlamp was deployed, and the domain was left as it is. To move it, deploy again with --replace-dns.`,
  );
}
