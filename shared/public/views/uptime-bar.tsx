import type { Translator } from "../../languages/translator.ts";
import type { PublicComponent, UptimeDay } from "../../status/model.ts";
import { componentPath } from "../report.ts";
import { anchorOf, type DatedIncident, formatDates, type Run, toRuns } from "./days.ts";
import { STATUS_TONES, type Tone } from "./parts/tone.ts";
import { PageLink, useView } from "./view.tsx";

const TITLES_A_DAY = 3;

function tooltip(run: Run, thisYear: string, t: Translator): string {
  const titles = run.incidents.slice(0, TITLES_A_DAY).map(({ title }) => title);
  const more = run.incidents.length - titles.length;
  const rest = more > 0 ? [t("uptime.moreIncidents", { count: more })] : [];
  return [formatDates(run, thisYear, t.locale), ...run.summary, ...titles, ...rest].join("\n");
}

interface Props {
  component: PublicComponent;
  days: UptimeDay[];
  incidents: DatedIncident[];
}

/** Each run is one dashed line, with a dash for each day. One that had incidents links to the list of them. */
export function UptimeBar({ component: { id, name }, days, incidents }: Props) {
  const { t } = useView();
  const thisYear = days.at(-1)?.date.slice(0, 4) ?? "";
  return (
    <div class="days">
      <svg viewBox={`0 -1 ${days.length} 2`} preserveAspectRatio="none" aria-label={t("uptime.bar", { name })}>
        {toRuns(days, incidents, t).map((run) => {
          const line = (
            <path key={run.first} class={STATUS_TONES[run.status]} d={`M${run.first} 0h${run.length}`}>
              <title>{tooltip(run, thisYear, t)}</title>
            </path>
          );
          return run.incidents.length > 0 ? (
            <PageLink href={`${componentPath(id)}#${anchorOf(run)}`}>{line}</PageLink>
          ) : (
            line
          );
        })}
      </svg>
    </div>
  );
}

/** The same picture in a fraction of the bytes: one path for each tone, and no words. The script fetches those. */
export function CompactUptimeBar({ days }: Pick<Props, "days">) {
  const paths = new Map<Tone, { d: string; end: number }>();
  let start = 0;
  for (const [index, { status }] of days.entries()) {
    if (days[index + 1]?.status === status) continue;
    const { d, end } = paths.get(STATUS_TONES[status]) ?? { d: "", end: 0 };
    paths.set(STATUS_TONES[status], { d: `${d}m${start - end} 0h${index + 1 - start}`, end: index + 1 });
    start = index + 1;
  }
  return (
    <div class="days">
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: the link below the bar leads to the same days as text. */}
      <svg viewBox={`0 -1 ${days.length} 2`} preserveAspectRatio="none">
        {[...paths].map(([tone, { d }]) => (
          <path key={tone} class={tone} d={d} />
        ))}
      </svg>
    </div>
  );
}
