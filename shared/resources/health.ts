import * as z from "zod";

/** Argo CD's verdicts, from best to worst. */
export const Health = z.enum(["Healthy", "Suspended", "Progressing", "Missing", "Degraded", "Unknown"]);
export type Health = z.infer<typeof Health>;

export interface Verdict {
  health: Health;
  message?: string;
}

const verdict =
  (health: Health) =>
  (message?: string): Verdict => ({ health, message: message || undefined });

export const healthy = verdict("Healthy");
export const suspended = verdict("Suspended");
export const progressing = verdict("Progressing");
export const missing = verdict("Missing");
export const degraded = verdict("Degraded");
export const unknown = verdict("Unknown");
