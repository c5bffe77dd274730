import * as z from "zod";
import { Status } from "../../lib/status.ts";
import { durationBetween, Id, Secret, section, text } from "../values.ts";

export const WebhookSection = section({
  name: Id.describe("Events are received at /hooks/NAME."),
  type: z.enum(["argocd", "rollouts", "flux", "alertmanager", "generic", "heartbeat"]).describe("Who sends them."),
  secret: Secret.describe("What the sender proves itself with."),
  cluster: text(253).optional().describe("The only cluster that it may write to."),
  severities: z
    .record(z.string(), Status.exclude(["unknown", "under_maintenance"]))
    .optional()
    .describe("For alertmanager: the status that each severity label means."),
  expireAfter: durationBetween("1s", "366d")
    .optional()
    .describe("For alertmanager: how long an alert lasts unless it is repeated."),
});
