import type { Impact, IncidentStatus } from "../../../shared/incidents/model.ts";
import type { BackupRow } from "../../../shared/lib/backup-format.ts";
import type { Status } from "../../../shared/lib/status.ts";
import { DAY, HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import type { DemoInstance, Scene } from "../scene.ts";

const COMPONENTS = [
  ...["storefront", "search", "checkout", "payments", "accounts", "public-api", "order-events", "recommendations"],
  ...["europe", "north-america", "asia-pacific", "berlin-store", "toronto-store", "support-desk", "monitoring"],
];

/** How far back Fleetlamp's own history goes. */
export const MONITORED_DAYS = 120;

interface Story {
  daysAgo: number;
  title: string;
  impact: Impact;
  components: string[];
  /** Each update, by the minutes since the start. */
  updates: [number, IncidentStatus | "note", string][];
}

const STORIES: Story[] = [
  {
    daysAgo: 71,
    title: "Card payments are failing",
    impact: "critical",
    components: ["payments"],
    updates: [
      [0, "investigating", "Most card payments are being declined. Wallet payments still work."],
      [11, "note", "The client certificate in `payments/processor-tls` expired at noon. Renewal was never automated."],
      [14, "identified", "A certificate that we use to reach our card processor has expired. We are replacing it."],
      [38, "resolved", "Payments are going through again. **No card was charged** for a declined order."],
    ],
  },
  {
    daysAgo: 46,
    title: "Search results are slow",
    impact: "minor",
    components: ["search"],
    updates: [
      [0, "investigating", "Searches take several seconds. Browsing by category is not affected."],
      [55, "monitoring", "An index rebuild was competing with searches, and we have paused it."],
      [95, "resolved", "Searches are back to their usual speed."],
    ],
  },
  {
    daysAgo: 23,
    title: "Errors in North America",
    impact: "major",
    components: ["storefront", "checkout", "north-america"],
    updates: [
      [0, "investigating", "About a third of the requests from North America fail."],
      [9, "identified", "One of our provider's zones has lost power. We are moving traffic to the other two."],
      [31, "monitoring", "Traffic has moved, and errors have stopped."],
      [74, "resolved", "The zone is back, and we have seen no errors for 40 minutes."],
    ],
  },
  {
    daysAgo: 4,
    title: "Order events are delayed",
    impact: "minor",
    components: ["order-events"],
    updates: [
      [0, "identified", "Webhooks are arriving up to 20 minutes late. None is lost."],
      [48, "resolved", "The backlog has been delivered, in order."],
      [1500, "investigating", "Webhooks are late again."],
      [1506, "note", "The same consumer is stuck. Yesterday's restart only hid it."],
      [1535, "resolved", "We have fixed the fault that held up the queue, and delivery is back to normal."],
    ],
  },
  {
    daysAgo: 1,
    title: "Some wallet payments are declined",
    impact: "major",
    components: ["payments"],
    updates: [
      [0, "identified", "One wallet provider is timing out. Cards are not affected."],
      [42, "resolved", "The provider has recovered, and wallet payments go through again."],
    ],
  },
];

const TEMPLATES = [
  { name: "Errors", title: "Some requests fail", impact: "major", body: "Some requests fail. We are looking into it." },
  { name: "Rolling back", status: "identified", body: "A recent release is the cause. We are rolling it back." },
  { name: "All clear", status: "resolved", body: "Service is back to normal. We are sorry for the trouble." },
];

async function tell({ daysAgo, updates, ...incident }: Story, instance: DemoInstance, now: number): Promise<void> {
  const startedAt = now - daysAgo * DAY - ((daysAgo * 137) % 1440) * MINUTE;
  let path = "/api/incidents";
  for (const [minutes, status, body] of updates) {
    const time = iso(startedAt + minutes * MINUTE);
    const fields = minutes === 0 ? { ...incident, startedAt: time } : { at: time };
    const kind = status === "note" ? { internal: true } : { status };
    const { id } = Object(await instance.call("POST", path, { ...fields, ...kind, body, notify: false }));
    path = `/api/incidents/${id}/updates`;
  }
}

function historyOf(component: string, now: number): BackupRow[] {
  const span = (status: Status, start: number, end: number) => ({
    table: "history",
    row: { component, status, start, end },
  });
  const upgrade = now - 12 * DAY;
  return [
    // The newest store shows what a page looks like before a component was watched.
    span("operational", now - (component === "toronto-store" ? 33 : MONITORED_DAYS) * DAY, now),
    ...(component === "accounts" ? [span("under_maintenance", upgrade, upgrade + HOUR)] : []),
  ];
}

/** Four months of uptime with a few incidents in it, one of them reopened, and maintenance to come. */
export const record: Scene = ({ config, startedAt, endpoint }) => {
  config.notify = [{ type: "slack", url: endpoint("chat"), audience: "operators" }];
  config.templates = TEMPLATES;
  config.maintenance.push({
    title: "Order database upgrade",
    body: "Checkout pauses for up to five minutes while the database switches over. Baskets are kept.",
    components: ["checkout"],
    start: `${iso(startedAt + 3 * DAY).slice(0, 10)}T02:00`,
    duration: "1h",
  });
  return {
    past: (now) => COMPONENTS.flatMap((component) => historyOf(component, now)),
    async start(instance) {
      for (const story of STORIES) await tell(story, instance, startedAt);
      const upgrade = { title: "Sign-in service upgrade", components: ["accounts"], duration: "1h" };
      await instance.call("POST", "/api/maintenance", { ...upgrade, start: iso(startedAt - 12 * DAY) });
    },
  };
};
