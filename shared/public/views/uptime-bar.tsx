import type { Translator } from "../../languages/translator.ts";
import { unique } from "../../lib/collections.ts";
import { isFailing } from "../../lib/status.ts";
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

/** A line over each stretch of days that are marked. */
function pathOver(marked: boolean[]): string {
  let [d, end] = ["", 0];
  for (let start = marked.indexOf(true); start >= 0; start = marked.indexOf(true, end)) {
    const gap = start - end;
    end = start;
    while (marked[end]) end++;
    d += `m${gap} 0h${end - start}`;
  }
  return d;
}

/** The same picture in a fraction of the bytes: one path for each tone, and no words. The script fetches those. */
export function CompactUptimeBar({ days }: Pick<Props, "days">) {
  const tones = days.map(({ status }) => STATUS_TONES[status]);
  // A day with trouble is taller, and hides what is under it, so the good days can be drawn straight through it.
  const ground = days.map(({ status }) => status === "operational" || isFailing(status));
  const paths = unique<Tone>(["good", ...tones])
    .map((tone) => ({ tone, d: pathOver(tone === "good" ? ground : tones.map((each) => each === tone)) }))
    .filter(({ d }) => d !== "");
  return (
    <div class="days">
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: the link below the bar leads to the same days as text. */}
      <svg viewBox={`0 -1 ${days.length} 2`} preserveAspectRatio="none">
        {paths.map(({ tone, d }) => (
          <path key={tone} class={tone} d={d} />
        ))}
      </svg>
    </div>
  );
}
