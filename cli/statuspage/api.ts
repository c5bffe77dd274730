import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { describeIssues, messageOf } from "../../shared/lib/errors.ts";
import { parseJson } from "../../shared/lib/json.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { codeOf, UserError } from "../errors.ts";
import {
  type Omission,
  SourceComponent,
  SourceGroup,
  SourceIncident,
  type SourcePage,
  SourceSubscriber,
} from "./model.ts";

export interface StatuspageAccess {
  url: string;
  page: string;
  key: string;
  progress(line: string): void;
  /** Waits that many milliseconds. */
  pause?(time: number): Promise<unknown>;
}

/** Statuspage allows one request a second, measured over a rolling minute. */
const BETWEEN_REQUESTS = SECOND;
const RATE_WINDOW = MINUTE;
const MOST_RATE_WAITS = 10;
const MOST_FAILURES = 3;
const PAGE_SIZE = "100";

const Items = z.array(z.looseObject({ id: z.string() }));

const stopped = (cause: string) => new UserError(`${cause} Nothing was imported.`);

/** Reads a whole page. An item that is not as Statuspage describes it is left out, and does not stop the others. */
export async function readStatuspage(access: StatuspageAccess): Promise<SourcePage & { unreadable: Omission[] }> {
  const unreadable: Omission[] = [];

  async function list<T>(kind: string, path: string, query: Record<string, string>, first: number, item: z.ZodType<T>) {
    // Keyed by id, because an item that is added meanwhile moves the others on to the next page.
    const found = new Map<string, unknown>();
    for (let page = first; ; page++) {
      const before = found.size;
      for (const each of await get(access, path, { ...query, page: String(page) })) found.set(each.id, each);
      if (found.size === before) break;
      access.progress(`Reading ${kind}s: ${found.size.toLocaleString("en")}`);
    }
    return [...found].flatMap(([id, value]) => {
      const { data, error } = item.safeParse(value);
      if (!error) return [data];
      unreadable.push({ kind, id, reason: `not as Statuspage's API describes it (${describeIssues(error)})` });
      return [];
    });
  }

  const components = await list("component", "components", { per_page: PAGE_SIZE }, 1, SourceComponent);
  const groups = await list("group", "component-groups", { per_page: PAGE_SIZE }, 1, SourceGroup);
  const incidents = await list("incident", "incidents", { limit: PAGE_SIZE }, 1, SourceIncident);
  // Only the pages of subscribers start at 0. Without `state`, the list holds those who have confirmed.
  const active = await list("subscriber", "subscribers", { limit: PAGE_SIZE }, 0, SourceSubscriber);
  const inQuarantine = { limit: PAGE_SIZE, state: "quarantined" };
  const quarantined = await list("quarantined subscriber", "subscribers", inQuarantine, 0, SourceSubscriber);
  const subscribers = new Map(
    [...active, ...quarantined.filter((each) => each.quarantined_at)].map((each) => [each.id, each]),
  );
  return { components, groups, incidents, subscribers: [...subscribers.values()], unreadable };
}

async function get(access: StatuspageAccess, path: string, query: Record<string, string>) {
  const { url, page, key, progress, pause = sleep } = access;
  const address = `${url}/v1/pages/${encodeURIComponent(page)}/${path}?${new URLSearchParams(query)}`;
  let failures = 0;
  let rateWaits = 0;
  for (;;) {
    const answer = await send(address, key);
    if (answer.status === 401)
      throw stopped("Statuspage refused the key. Set STATUSPAGE_API_KEY to a key from its API info page.");
    if (answer.status === 403)
      throw stopped(`STATUSPAGE_API_KEY may not read the ${path} of the page "${page}". Check the key and --page.`);
    if (answer.status === 404)
      throw stopped(`Statuspage has no page "${page}". Give --page the page's id, not its name.`);

    if (answer.status === 420 || answer.status === 429) {
      if (++rateWaits > MOST_RATE_WAITS)
        throw stopped("Statuspage keeps saying that the key is over its rate limit. Use a key that nothing else uses.");
      const wait = Math.max(BETWEEN_REQUESTS, Math.min(answer.retryAfter ?? RATE_WINDOW, 5 * RATE_WINDOW));
      progress(`Statuspage's rate limit was reached. Waiting ${wait / SECOND} s.`);
      await pause(wait);
    } else if (answer.status === undefined || answer.status >= 500) {
      const cause = answer.failure ?? `HTTP ${answer.status}`;
      if (++failures === MOST_FAILURES)
        throw new UserError(
          `The connection to ${url} failed while reading ${path} (${cause}). Nothing was imported. Run the command again.`,
        );
      progress(`Reading ${path} failed (${cause}). Trying again.`);
      await pause(failures * 2 * BETWEEN_REQUESTS);
    } else {
      const items = answer.status === 200 ? Items.safeParse(answer.body).data : undefined;
      if (!items)
        throw stopped(`${url} answered with HTTP ${answer.status}, and not with a list of ${path}. Check --source.`);
      await pause(BETWEEN_REQUESTS);
      return items;
    }
  }
}

interface Answer {
  status?: number;
  body?: unknown;
  retryAfter?: number;
  /** Why there is no answer. */
  failure?: string;
}

async function send(address: string, key: string): Promise<Answer> {
  try {
    // A redirect is not followed, so that the key goes nowhere else.
    const headers = { Authorization: `OAuth ${key}` };
    const response = await fetch(address, { headers, redirect: "manual", signal: AbortSignal.timeout(MINUTE) });
    const retryAfter = Number(response.headers.get("Retry-After")) * SECOND || undefined;
    return { status: response.status, body: parseJson(await response.text()), retryAfter };
  } catch (error) {
    return { failure: codeOf(error) ?? messageOf(error) };
  }
}
