import type { Incident } from "../../shared/incidents/model.ts";
import { translatorFor } from "../../shared/languages/translator.ts";
import { lastDays } from "../../shared/lib/days.ts";
import { worst } from "../../shared/lib/status.ts";
import { HOUR, iso, MINUTE } from "../../shared/lib/time.ts";
import type { PublicView } from "../../shared/public/report.ts";
import type { PublicComponent, UptimeDay } from "../../shared/status/model.ts";

export const NOW = Date.parse("2027-03-10T12:00:00Z");

export const component = (name: string, rest: Partial<PublicComponent> = {}): PublicComponent => ({
  id: name.toLowerCase(),
  name,
  status: "operational",
  ...rest,
});

export const incident = (id: string, rest: Partial<Incident> = {}): Incident => ({
  id,
  title: `Incident ${id}`,
  status: rest.resolvedAt ? "resolved" : "investigating",
  impact: "minor",
  components: [],
  startedAt: iso(NOW - HOUR),
  updatedAt: iso(NOW - HOUR),
  updates: [{ id: "1", status: "investigating", body: "We are looking into it.", at: iso(NOW - HOUR) }],
  ...rest,
});

interface Parts extends Partial<Pick<PublicView, "incidents" | "maintenance">> {
  page?: Partial<PublicView["page"]>;
  components?: PublicComponent[];
  /** How a day differs from a perfect one. */
  day?: (id: string, index: number) => Partial<UptimeDay> | undefined;
}

export function publicView({ page, components = [], incidents = [], maintenance = [], day }: Parts = {}): PublicView {
  return {
    now: NOW,
    page: { title: "Acme status", links: [], timeZone: "UTC", languages: ["en"], ...page },
    t: translatorFor("en"),
    refresh: MINUTE,
    staleAfter: 5 * MINUTE,
    report: {
      status: worst(components.map(({ status }) => status)),
      updatedAt: iso(NOW),
      components,
      incidents: incidents.filter(({ resolvedAt }) => !resolvedAt),
      maintenance: maintenance.filter(({ status }) => status !== "completed"),
    },
    incidents,
    maintenance,
    uptime(count) {
      const dates = lastDays(NOW, count, page?.timeZone ?? "UTC");
      const daysOf = (id: string) =>
        dates.map(
          ({ date }, index): UptimeDay => ({
            date,
            status: "operational",
            uptime: 1,
            coverage: 1,
            ...day?.(id, index),
          }),
        );
      return { components: components.map(({ id }) => ({ id, uptime: 0.99976, coverage: 1, days: daysOf(id) })) };
    },
  };
}
