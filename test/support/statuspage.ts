import { listenOnLoopback, sendJson } from "../../cli/demo/loopback.ts";
import { iso } from "../../shared/lib/time.ts";

export const STATUSPAGE_KEY = "statuspage-key-for-tests";
export const PAGE_ID = "kctbh9vrtdwd";

export const statuspageComponent = (id, name, more = {}) => ({
  id,
  name,
  description: null,
  group: false,
  group_id: null,
  status: "operational",
  start_date: null,
  created_at: "2020-01-01T00:00:00.000Z",
  ...more,
});

/** Each step is an update: `[time, status, { component id: its new status }]`. */
export function statuspageIncident(id, steps, more = {}) {
  const updates = steps.map(([time, status, changes], index) => ({
    id: `${id}-u${index}`,
    status,
    body: `It is ${status}.`,
    created_at: iso(time),
    display_at: iso(time),
    affected_components: changes ? Object.entries(changes).map(([code, new_status]) => ({ code, new_status })) : null,
  }));
  return {
    id,
    name: `Incident ${id}`,
    status: updates.at(-1).status,
    impact: "critical",
    created_at: updates[0].created_at,
    resolved_at: updates.findLast(({ status }) => ["resolved", "completed"].includes(status))?.created_at ?? null,
    scheduled_for: null,
    scheduled_until: null,
    postmortem_body: null,
    postmortem_published_at: null,
    components: Object.keys(steps[0][2] ?? {}).map((code) => ({ id: code })),
    incident_updates: updates.toReversed(),
    ...more,
  };
}

/**
 * Statuspage's REST API, from its published description. It has a clock of its own, which `pause` advances, and answers
 * 420 to more than 60 requests in a minute of it. `fake.intercept` returns true when it has answered a request itself.
 */
export async function startStatuspage(page) {
  const times = [];
  const fake = { page, clock: 0, refused: 0, intercept: undefined };
  const server = await listenOnLoopback((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
    const [, pageId, list] = /^\/v1\/pages\/([^/]+)\/(.+)$/.exec(pathname) ?? [];
    if (request.headers.authorization !== `OAuth ${STATUSPAGE_KEY}`)
      return sendJson(response, 401, { error: "Could not authenticate" });
    if (pageId !== PAGE_ID) return sendJson(response, 404, { error: "Not found" });
    if (times.filter((time) => time > fake.clock - 60_000).length >= 60) {
      fake.refused++;
      return sendJson(response, 420, { error: "Too many requests" });
    }
    times.push(fake.clock);
    if (fake.intercept?.(list, response)) return;

    const { components = [], incidents = [], subscribers = [] } = fake.page;
    const wantsQuarantined = query.get("state") === "quarantined";
    const [items, sizeParameter, firstPage] = {
      components: [components, "per_page", 1],
      "component-groups": [components.filter(({ group }) => group), "per_page", 1],
      incidents: [incidents, "limit", 1],
      subscribers: [subscribers.filter((each) => Boolean(each.quarantined_at) === wantsQuarantined), "limit", 0],
    }[list];
    const size = Math.min(100, Number(query.get(sizeParameter) ?? 100));
    const offset = (Number(query.get("page") ?? firstPage) - firstPage) * size;
    sendJson(response, 200, items.slice(offset, offset + size));
  });
  const pause = async (time) => {
    fake.clock += time;
  };
  const access = { url: server.url, page: PAGE_ID, key: STATUSPAGE_KEY, progress() {}, pause };
  return Object.assign(fake, { url: server.url, access, close: server.stop });
}
