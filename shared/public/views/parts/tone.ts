import type { Impact, Incident } from "../../../incidents/model.ts";
import type { Status } from "../../../lib/status.ts";

/** A colour and a shape. Its name is also the CSS class that sets the colour. */
export type Tone = "good" | "info" | "muted" | "warn" | "poor" | "bad";

export const STATUS_TONES: Record<Status, Tone> = {
  operational: "good",
  under_maintenance: "info",
  unknown: "muted",
  degraded_performance: "warn",
  partial_outage: "poor",
  major_outage: "bad",
};

export const IMPACT_TONES: Record<Impact, Tone> = { none: "info", minor: "warn", major: "poor", critical: "bad" };

export const isOver = ({ status }: Pick<Incident, "status">): boolean =>
  status === "resolved" || status === "postmortem";

export const incidentTone = (incident: Incident): Tone => (isOver(incident) ? "good" : IMPACT_TONES[incident.impact]);

/** For where the style sheet does not reach: the browser's tab, and email. */
export const TONE_COLOURS: Record<Tone, string> = {
  good: "1f9d63",
  info: "3b7de9",
  muted: "8b93a1",
  warn: "e3a008",
  poor: "ed7020",
  bad: "dc3545",
};

/** The icon for the browser's tab, in the status's colour. */
export const favicon = (tone: Tone): string =>
  `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='-8 -8 16 16' fill='%23${TONE_COLOURS[tone]}'%3E%3Ccircle r='8' opacity='.3'/%3E%3Ccircle r='5'/%3E%3C/svg%3E`;
