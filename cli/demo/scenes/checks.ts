import type { BackupRow } from "../../../shared/lib/backup-format.ts";
import { DAY, HOUR, SECOND } from "../../../shared/lib/time.ts";
import { RESPONSE_TIME_DAYS, type ResponseTimeRow, startOfHour } from "../../../shared/status/response-times.ts";
import type { Scene } from "../scene.ts";
import { ENDPOINT_DELAY } from "../stage.ts";

/** Slower in the evening, with some noise, and with one bad hour this morning. */
function pastOf(component: string, target: string, now: number): BackupRow[] {
  return Array.from({ length: RESPONSE_TIME_DAYS * 24 - 1 }, (_, index) => {
    const hour = startOfHour(now) - (index + 1) * HOUR;
    const load = 1 + 0.25 * Math.sin((2 * Math.PI * (hour - 13 * HOUR)) / DAY);
    const noise = ((index * 37 + component.length * 11) % 17) / 100;
    const meanMs = Math.round(ENDPOINT_DELAY * (load + noise) * (index === component.length - 3 ? 2.2 : 1));
    const maxMs = Math.round(meanMs * (1.4 + 3 * noise));
    const row: ResponseTimeRow = { component, hour, target, count: 360, totalMs: 360 * meanMs, maxMs };
    return { table: "response_times", row };
  });
}

/** A month of response times, a port that is checked, and a job that sends heartbeats. */
export const checks: Scene = ({ config, endpoint, secret }) => {
  const { origin, host } = new URL(endpoint("storefront"));
  for (const component of config.components) {
    if (component.name === "Storefront" || component.name === "Public API") component.showLatency = true;
  }
  const beat = secret("SETTLEMENT_SECRET");
  config.webhooks.push({ name: "settlement", type: "heartbeat", secret: beat.placeholder });
  config.components.push({
    name: "Settlement",
    public: false,
    targets: [{ heartbeat: "settlement", every: "25h" }, { tcp: host }],
  });
  return {
    past: (now) => ["storefront", "payments", "public-api"].flatMap((component) => pastOf(component, origin, now)),
    async tick({ cue }, instance) {
      if (cue(0, 60 * SECOND))
        await instance.call("POST", "/hooks/settlement", undefined, { Authorization: `Bearer ${beat.value}` });
    },
  };
};
