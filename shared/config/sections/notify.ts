import * as z from "zod";
import { CHANNELS, type ChannelType } from "../../channels/registry.ts";
import { oneOrMore, Secret, SecureUrlWithLogin, section, text } from "../values.ts";

/** The kinds of message that a receiver can ask for. Each is the first part of a message's type. */
export const NotifyEvent = z.enum(["incident", "maintenance", "cluster", "objective", "deployment", "attention"]);
export type NotifyEvent = z.infer<typeof NotifyEvent>;

export const NotifySection = section({
  type: z.enum(Object.keys(CHANNELS) as ChannelType[]).describe("The service to send to."),
  url: SecureUrlWithLogin.optional().describe(
    "Where to send. A user name and password in it are basic authentication.",
  ),
  secret: Secret.optional().describe("For webhook: the Standard Webhooks signing secret."),
  key: Secret.optional().describe("For pagerduty: the integration's routing key."),
  audience: z
    .enum(["public", "operators"])
    .default("public")
    .describe("Only operators hear of drafts, unobserved clusters and internal names."),
  components: oneOrMore(text(), 1000).optional().describe("Only messages about these components, by name or id."),
  events: oneOrMore(NotifyEvent, 20)
    .default(NotifyEvent.exclude(["attention"]).options)
    .describe("Only these kinds of message. By default, all but attention."),
});
