import type { ComponentChildren } from "preact";
import { Mark } from "../../../shared/public/views/parts/mark.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";

interface MeterProps {
  label: string;
  percent: number;
  /** A further percentage that is not free either. It is hatched, and counts toward the tone. */
  unusable?: number;
  /** Replaces the bare percentage, as in "at least 62%". */
  text?: string;
  detail?: ComponentChildren;
  /** By default it warns from 85% and alarms from 95%. */
  tone?: Tone;
}

export const pressureTone = (percent: number) => (percent >= 95 ? "bad" : percent >= 85 ? "warn" : "calm");

export function Meter({ label, percent, unusable = 0, text = `${Math.round(percent)}%`, detail, tone }: MeterProps) {
  return (
    <div class={`meter ${tone ?? pressureTone(percent + unusable)}`}>
      <b>{text}</b>
      {detail && <small>{detail}</small>}
      <div class="track" role="img" aria-label={`${label}: ${text}`}>
        <div style={{ width: `${Math.max(0, Math.min(100, percent))}%` }} />
        {unusable > 0 && <div class="unusable" style={{ width: `${unusable}%` }} />}
      </div>
    </div>
  );
}

interface StatProps {
  label: string;
  children: ComponentChildren;
  detail?: ComponentChildren;
  tone?: Tone;
}

/** One headline figure. It belongs inside `<dl class="stats">`. */
export function Stat({ label, children, detail, tone }: StatProps) {
  return (
    <div class="card stat">
      <dt>{label}</dt>
      <dd>
        {tone && <Mark tone={tone} />}
        {children}
      </dd>
      {detail && <dd class="quiet">{detail}</dd>}
    </div>
  );
}

/** A name and its value. It belongs inside `<dl class="facts">`. */
export function Fact({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** One entry of a legend. It belongs inside `<dl class="keys">`. */
export function Key({ swatch, label, children }: { swatch?: string; label: string; children: ComponentChildren }) {
  return (
    <div>
      <dt>
        {swatch && <i class={`swatch ${swatch}`} />}
        {label}
      </dt>
      <dd>{children}</dd>
    </div>
  );
}
