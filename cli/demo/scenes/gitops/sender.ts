import { createHmac } from "node:crypto";
import type { BackupRow } from "../../../../shared/lib/backup-format.ts";
import { digest } from "../../../../shared/lib/hash.ts";
import { DAY, HOUR } from "../../../../shared/lib/time.ts";
import type { DemoFleet, DemoInstance, Moment } from "../../scene.ts";

export type Post = (instance: DemoInstance) => Promise<unknown>;

export interface Sender {
  past: Post[];
  /** What Fleetlamp would have seen of those deployments, had it been running. */
  landings?: BackupRow[];
  tick(moment: Moment): Post[];
}

/** Adds a webhook to the config, and gives a way to post to it. */
export function webhook(fleet: DemoFleet, name: string, type: string, cluster?: string): (body: object) => Post {
  const secret = fleet.secret(`${name.toUpperCase().replaceAll("-", "_")}_HOOK_SECRET`);
  fleet.config.webhooks.push({ name, type, secret: secret.placeholder, ...(cluster && { cluster }) });
  const proof = (body: object): Record<string, string> =>
    type === "flux"
      ? { "X-Signature": `sha256=${createHmac("sha256", secret.value).update(JSON.stringify(body)).digest("hex")}` }
      : { Authorization: `Bearer ${secret.value}` };
  return (body) => (instance) => instance.call("POST", `/hooks/${name}`, body, proof(body));
}

/** A pseudo-random number from 0 to 1, which is the same for the same parts. */
export const chance = (...parts: unknown[]): number => Number.parseInt(digest(parts, 6), 16) / 16 ** 6;

/** Working hours of the past five weeks at which something was released, oldest first. */
export function releaseTimes(name: string, share: number, now: number): number[] {
  const today = now - (now % DAY);
  return Array.from({ length: 35 }, (_, index) => today - (35 - index) * DAY)
    .filter((day) => new Date(day).getUTCDay() % 6 !== 0 && chance(name, day) < share)
    .map((day) => day + Math.round((8 + 7 * chance(day, name)) * HOUR));
}
