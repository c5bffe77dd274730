import { DAY, iso, MINUTE } from "../../../shared/lib/time.ts";
import { SourceComponent, SourceIncident } from "../../statuspage/model.ts";
import { documentRowOf, planImport } from "../../statuspage/plan.ts";
import type { Scene } from "../scene.ts";
import { MONITORED_DAYS } from "./record.ts";

const FIRST_DAY = 300;

const COMPONENTS = [
  { id: "storefront", name: "Storefront", public: true },
  { id: "search", name: "Search", public: true },
  { id: "checkout", name: "Checkout", public: true },
];

const OUTAGES = [
  {
    id: "k7wq2m9xd4tb",
    daysAgo: 251,
    minutes: 52,
    name: "Orders cannot be placed",
    impact: "critical",
    component: "checkout",
    status: "major_outage",
    opening: "Checkout ends with an error. Baskets are kept.",
    closing: "Orders are going through again.",
    postmortem: "The order database's disk filled up during a sale. It now grows by itself, and warns us at 70%.",
  },
  {
    id: "p3hn8c5vz6rj",
    daysAgo: 163,
    minutes: 130,
    name: "Product pictures are missing",
    impact: "major",
    component: "storefront",
    status: "partial_outage",
    opening: "Many product pages show no pictures.",
    closing: "Our image host has recovered, and pictures load again.",
  },
];

/** As Statuspage's API gives an incident. */
function sourceIncident(outage: (typeof OUTAGES)[number], now: number): SourceIncident {
  const { id, name, impact, component, postmortem } = outage;
  const start = now - outage.daysAgo * DAY;
  const update = (status: string, body: string, minutes: number, new_status: string) => ({
    id: `${id}-${status}`,
    status,
    body,
    created_at: iso(start + minutes * MINUTE),
    affected_components: [{ code: component, new_status }],
  });
  return SourceIncident.parse({
    id,
    name,
    impact,
    status: postmortem ? "postmortem" : "resolved",
    created_at: iso(start),
    postmortem_body: postmortem,
    postmortem_published_at: postmortem && iso(start + 3 * DAY),
    incident_updates: [
      update("resolved", outage.closing, outage.minutes, "operational"),
      update("investigating", outage.opening, 0, outage.status),
    ],
  });
}

/** The shop moved here from Statuspage. Its earlier months on the History page are what the real import makes of it. */
export const statuspage: Scene = () => ({
  past(now) {
    const page = {
      components: COMPONENTS.map((each) => SourceComponent.parse({ ...each, created_at: iso(now - FIRST_DAY * DAY) })),
      groups: [],
      incidents: OUTAGES.map((outage) => sourceIncident(outage, now)),
      subscribers: [],
    };
    const movedAt = now - MONITORED_DAYS * DAY;
    const { rows, incidents } = planImport(page, { components: COMPONENTS, retention: FIRST_DAY * DAY }, movedAt);
    return [...rows, ...incidents.map((incident) => documentRowOf("incidents", incident))];
  },
});
