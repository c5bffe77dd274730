import * as z from "zod";
import { type Account, CloudflareError } from "./account.ts";

const PAGE_SIZE = 100;
const WORKER_NOT_FOUND = [10007, 10090];

const Namespaces = z.array(z.object({ id: z.string(), title: z.string() }));
const Subdomain = z.object({ enabled: z.boolean() });
const List = z.array(z.unknown());

/**
 * wrangler creates the namespace before the upload, and finds it again only through a Worker that exists. After a failed
 * first deployment it would try to create the same one, and Cloudflare would refuse.
 */
export async function findCacheNamespace(account: Account, worker: string): Promise<string | undefined> {
  for (let page = 1; ; page++) {
    const namespaces = await account.call(
      "GET",
      `/storage/kv/namespaces?per_page=${PAGE_SIZE}&page=${page}`,
      Namespaces,
    );
    const found = namespaces.find(({ title }) => title === `${worker}-cache`);
    if (found || namespaces.length < PAGE_SIZE) return found?.id;
  }
}

/** Where a Worker answers today. Undefined if it does not exist. */
export async function addressesOf(account: Account, worker: string) {
  try {
    const { enabled } = await account.call("GET", `/workers/scripts/${worker}/subdomain`, Subdomain);
    const own = await Promise.all([
      account.call("GET", `/workers/domains/records?page=0&per_page=5&service=${worker}&environment=production`, List),
      account.call("GET", `/workers/services/${worker}/environments/production/routes`, List),
    ]);
    return { workersDev: enabled, hasOwnAddress: own.flat().length > 0 };
  } catch (error) {
    if (error instanceof CloudflareError && error.codes.some((code) => WORKER_NOT_FOUND.includes(code)))
      return undefined;
    throw error;
  }
}
