import { connectToAccount } from "./account.ts";
import { attachDomain } from "./domain.ts";
import { addressesOf, findCacheNamespace } from "./existing.ts";
import { upload } from "./upload.ts";

interface Release {
  config: unknown;
  values: object;
  worker: string;
  domain?: string;
  replaceDns: boolean;
}

/** Deploys so that it can be repeated: it builds on what an earlier try left, whether that finished or not. */
export async function publish({ config, values, worker, domain, replaceDns }: Release): Promise<void> {
  const account = await connectToAccount();
  const [namespace, addresses] = await Promise.all([findCacheNamespace(account, worker), addressesOf(account, worker)]);
  const overrides = {
    name: worker,
    account_id: account.id,
    kv_namespaces: [{ binding: "CACHE", id: namespace }],
    // Left to itself, wrangler turns workers.dev on whenever it is given no domain.
    workers_dev: addresses?.workersDev || !(domain || addresses?.hasOwnAddress),
  };
  await upload({ config, values, overrides });
  if (!domain) return;

  await attachDomain(account, { worker, domain, replace: replaceDns });
  console.log(`Fleetlamp is at https://${domain}.`);
  console.log("If Bot Fight Mode is on for that zone, turn it off: it blocks webhooks and metrics scrapes.");
}
