import { Cron } from "croner";

/** The first run after a time. Undefined when the schedule is invalid, never fires, or is a bare `@every` interval. */
export function nextRun(schedule: string, after: number, timeZone = "UTC"): number | undefined {
  const [, timezone = timeZone, pattern = ""] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/s.exec(schedule.trim()) ?? [];
  // Croner would read anything with a colon as a date.
  if (pattern.includes(":")) return undefined;
  try {
    return new Cron(pattern, { timezone, mode: "5-part", sloppyRanges: true }).nextRun(new Date(after))?.getTime();
  } catch {
    return undefined;
  }
}

export const everRuns = (schedule: string): boolean =>
  schedule.startsWith("@every ") || nextRun(schedule, 0) !== undefined;
