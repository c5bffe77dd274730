import type { ComponentChildren } from "preact";
import type { Maintenance } from "../../incidents/maintenance-model.ts";
import { headline } from "./headline.ts";
import { Mark } from "./parts/mark.tsx";
import { STATUS_TONES, type Tone } from "./parts/tone.ts";
import { PageTime, useView } from "./view.tsx";

export function Hero({ tone, title, children }: { tone: Tone; title: string; children?: ComponentChildren }) {
  return (
    <div class={`hero ${tone}`}>
      <span class="lamp">
        <Mark tone={tone} />
      </span>
      <h1>{title}</h1>
      {children}
    </div>
  );
}

export function Banner({ next }: { next?: Maintenance }) {
  const { report, t } = useView();
  const { title, detail } = headline(report, t);
  return (
    <>
      <div class="when-live" aria-live="polite">
        <Hero tone={STATUS_TONES[report.status]} title={title}>
          {detail && <p>{detail}</p>}
          {next && (
            <a class="next" href="#maintenance">
              <Mark tone="info" />
              <span>{t.rich("headline.nextMaintenance", { time: <PageTime at={next.start} /> })}</span>
            </a>
          )}
        </Hero>
      </div>
      <div class="when-offline" hidden>
        <Hero tone="muted" title={t("headline.noStatus")}>
          <p>{t("page.offline")}</p>
        </Hero>
      </div>
    </>
  );
}
