import type { Status } from "../../../lib/status.ts";
import { humanize } from "../../../lib/text.ts";
import { STATUS_TONES, type Tone } from "./tone.ts";

const CIRCLE = "M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1";

/** An outline and the sign on it. No two tones differ by colour alone. */
const SHAPES: Record<Tone, [string, string]> = {
  good: [CIRCLE, "m5.2 8.2 2 2 3.6-4.1"],
  info: [CIRCLE, "M8 4.7V8l2.2 1.5"],
  muted: [CIRCLE, "M6.2 6.3a1.8 1.8 0 1 1 2.7 1.5q-.9.4-.9 1.1m0 2.4v.01"],
  warn: ["M8 1.8 15 14H1z", "M8 6.3v3m0 2.4v.01"],
  poor: ["M8 .8 15.2 8 8 15.2.8 8z", "M8 5v3.3M8 11v.01"],
  bad: ["M5.1 1h5.8L15 5.1v5.8L10.9 15H5.1L1 10.9V5.1z", "m5.7 5.7 4.6 4.6m0-4.6-4.6 4.6"],
};

export function Mark({ tone }: { tone: Tone }) {
  const [outline, sign] = SHAPES[tone];
  return (
    <svg class={`mark ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={outline} />
      <path d={sign} />
    </svg>
  );
}

export function StatusLabel({ status, label = humanize(status) }: { status: Status; label?: string }) {
  const tone = STATUS_TONES[status];
  return (
    <span class={`label ${tone}`}>
      <Mark tone={tone} />
      {label}
    </span>
  );
}
