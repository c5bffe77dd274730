import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import * as z from "zod";
import type { Config } from "../../shared/config/config.ts";
import { isObject } from "../../shared/lib/collections.ts";
import { STATUS_WORDS } from "../../shared/lib/status.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { StatusReport } from "../../shared/public/report.ts";
import type { PublicComponent } from "../../shared/status/model.ts";
import type { LoadedFleet } from "../serve/fleet.ts";
import { makeUpToken } from "../serve/run.ts";
import { startWorkerd } from "../serve/workerd.ts";

/** How long to wait for URL checks and Paralus, which the Worker reads on its own schedule. */
const LONGEST_WAIT = 5 * SECOND;

const Clusters = z.object({ items: z.array(z.object({ project: z.string().optional() })) });

/** Asks the real Worker, because discovery and Paralus publish names that are not in the config. It notifies nobody. */
export async function previewStatus(
  { raw, config, variables, bridge }: LoadedFleet,
  reachable: string[],
): Promise<StatusReport> {
  const token = makeUpToken();
  const runtime = await startWorkerd({
    config: { ...(isObject(raw) && raw), notify: [], damping: { fail: "0s", recover: "0s" } },
    variables: { ...variables, FLEETLAMP_ADMIN_TOKEN: token },
    bridge,
    quiet: true,
  });
  const headers = { Authorization: `Bearer ${token}`, "Cache-Control": "no-cache" };
  const call = async (method: string, path: string) =>
    (await fetch(new URL(path, runtime.url), { method, headers })).json();
  const hasParalus = async () =>
    Clusters.parse(await call("GET", "/api/clusters?limit=100")).items.some(({ project }) => project);
  try {
    await pLimit(8).map(reachable, (name) => call("POST", `/api/clusters/${encodeURIComponent(name)}/refresh`));
    const deadline = Date.now() + LONGEST_WAIT;
    for (;;) {
      const isListed = !config.paralus?.publish || (await hasParalus());
      const report = StatusReport.parse(await call("GET", "/api/status"));
      if ((isListed && report.components.every(({ status }) => status !== "unknown")) || Date.now() > deadline)
        return report;
      await sleep(250);
    }
  } finally {
    await runtime.close();
  }
}

export function describePage(config: Config, { components }: StatusReport): string[] {
  const { title, description, notice, links, logo, maintenance } = config;
  const isShown = (id: string) => components.some((component) => component.id === id);
  const windows = maintenance.filter((window) => window.components.some(isShown));
  return [
    ...(config.visibility === "members" ? ["Only the sign-in page. The rest is what members see."] : []),
    `Title: ${title}`,
    ...[description, notice].flatMap((text) => (text ? [`Text: ${text}`] : [])),
    ...(logo ? ["Your logo"] : []),
    ...links.map((link) => `Link: ${link.title}, to ${link.url}`),
    ...components.map(describeComponent),
    ...windows.map((window) => `Maintenance: ${[window.title, window.body].filter(Boolean).join(". ")}`),
    components.length > 0
      ? "For these components: uptime, and the incidents and maintenance that you publish. Nothing else."
      : "No components. Add one, or give a cluster a publicName.",
  ];
}

function describeComponent({ id, name, group, description, status, capacity }: PublicComponent): string {
  const fullness = capacity && `CPU ${capacity.cpu}%, memory ${capacity.memory}%`;
  const facts = [STATUS_WORDS[status], fullness, description].filter(Boolean).join(". ");
  return `Component: ${group ? `${group} / ` : ""}${name} (${id}): ${facts}`;
}
