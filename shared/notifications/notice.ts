import type { Message } from "../channels/channel.ts";
import type { NotifyEvent } from "../config/sections/notify.ts";
import { describeCleared, describeRaised } from "./events/attention.ts";
import { describeObserved, describeUnobserved } from "./events/cluster.ts";
import { describeDeploymentFailed, describeDeploymentLanded } from "./events/deployment.ts";
import type { Description, PageDetails } from "./events/description.ts";
import { describeIncident } from "./events/incident.ts";
import { describeCancelled, describeMaintenance } from "./events/maintenance.ts";
import { describeHalfSpent, describeSpent } from "./events/objective.ts";

type Describe<Data> = (data: Data, page: PageDetails) => Description;

/** It counts as a problem so that it reaches pagers too. The outbox resolves it straight afterwards. */
const describeTest: Describe<object> = (_, { title }) => ({
  headline: `Test from ${title}`,
  body: "Notifications reach this channel.",
  facts: [],
  tone: "none",
  path: "/",
  problem: { key: "test", open: true },
});

/** Sent only to pagers, when a problem has ended without a message of its own. */
const describeClosed: Describe<{ key: string }> = ({ key }) => ({
  headline: "Resolved",
  body: "",
  facts: [],
  tone: "good",
  path: "/ops/",
  problem: { key, open: false },
});

/**
 * Every type of notice, with the function that puts it into words. To add a type, write that function under events/
 * and list it here. The part before the dot is what a receiver names in `events`. The function's first parameter is
 * the notice's data, which is stored in the outbox and sent to webhooks, so a released field must keep its meaning.
 */
const NOTICE_TYPES = {
  "incident.opened": describeIncident,
  "incident.updated": describeIncident,
  "incident.resolved": describeIncident,
  "maintenance.scheduled": describeMaintenance,
  "maintenance.started": describeMaintenance,
  "maintenance.updated": describeMaintenance,
  "maintenance.completed": describeMaintenance,
  "maintenance.cancelled": describeCancelled,
  "cluster.unobserved": describeUnobserved,
  "cluster.observed": describeObserved,
  "objective.half_spent": describeHalfSpent,
  "objective.spent": describeSpent,
  "deployment.failed": describeDeploymentFailed,
  "deployment.landed": describeDeploymentLanded,
  "attention.raised": describeRaised,
  "attention.cleared": describeCleared,
  "problem.closed": describeClosed,
  test: describeTest,
} satisfies Record<`${NotifyEvent}.${string}` | "problem.closed" | "test", Describe<never>>;

type NoticeType = keyof typeof NOTICE_TYPES;
type NoticeData = { [Type in NoticeType]: Parameters<(typeof NOTICE_TYPES)[Type]>[0] };

/** One change that receivers may be told of, as data. */
export type Notice<Types extends NoticeType = NoticeType> = {
  [Type in Types]: { type: Type } & NoticeData[Type];
}[Types];

/** What each audience may hear of one change. An audience that is left out hears nothing. */
export type Announcement = Partial<Record<"public" | "operators", Notice>>;

export function describeNotice<Type extends NoticeType>(notice: Notice<Type>, page: PageDetails): Description {
  const describers: { [Each in NoticeType]: Describe<NoticeData[Each]> } = NOTICE_TYPES;
  return describers[notice.type](notice, page);
}

export function toMessage(notice: Notice, page: PageDetails): Message {
  const { path, facts, ...message } = describeNotice(notice, page);
  return { ...message, facts: facts.filter(([, value]) => value !== ""), link: page.url && page.url + path };
}
