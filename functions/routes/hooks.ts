import { type Context, Hono } from "hono";
import * as z from "zod";
import { Delivery, type SenderType } from "../../shared/deployments/model.ts";
import { eventIn, homeOf } from "../../shared/deployments/receive.ts";
import { GenericEvent } from "../../shared/deployments/senders/generic.ts";
import { describeIssues, invalidRequest } from "../../shared/lib/errors.ts";
import { parseJson } from "../../shared/lib/json.ts";
import { iso, SECOND } from "../../shared/lib/time.ts";
import { AlertmanagerBody, readAlerts } from "../../shared/status/alerts.ts";
import { publishWrite } from "../cache/own-writes.ts";
import { configOf } from "../env.ts";
import { journalOf } from "../objects.ts";
import { throttle } from "../throttle.ts";
import { hasCollector, promptRefresh } from "./collectors.ts";
import {
  findWebhook,
  type HookEnv,
  noteRefusals,
  requireBearer,
  requirePost,
  requireSignature,
} from "./hook-guards.ts";
import { idempotent } from "./idempotency.ts";
import { limitBody } from "./middleware.ts";
import { createRouter, json, jsonBody } from "./router.ts";

const guards = [findWebhook, noteRefusals, requirePost, requireBearer, limitBody, requireSignature] as const;

const oncePerWebhook = idempotent<HookEnv>((c) => c.var.webhook.name);

const receiver = new Hono<HookEnv>().all("/hooks/:name", ...guards, oncePerWebhook, async (c) => {
  const { type } = c.var.webhook;
  if (type === "heartbeat") return c.json(await storeHeartbeat(c));
  // Whatever the Content-Type says, because Argo sends none.
  const body = parseJson(new TextDecoder().decode(await c.req.arrayBuffer()));
  if (body === undefined)
    throw invalidRequest("The body is not valid JSON. In an Argo template, pass each value through toJson.");
  return c.json(await (type === "alertmanager" ? storeAlerts(c, body) : storeEvent(c, type, body)));
});

// Shorter than the Collector's own debounce, so that a refresh still follows each webhook that is held back here.
const mayPrompt = throttle(SECOND);

async function storeEvent(c: Context<HookEnv>, type: SenderType, body: unknown): Promise<Delivery> {
  const { name, cluster } = c.var.webhook;
  const { clusters } = configOf(c.env);
  const event = eventIn(body, { type, cluster }, clusters, Date.now());
  const { delivery, homes, routine } = await journalOf(c.env).deployments.receive(name, event);
  if (routine) return delivery;
  // A sync changes both its destination and the hub that holds its Application.
  const affected = [event?.cluster ?? homeOf({ cluster }, clusters), ...homes];
  for (const each of affected) {
    if (each && hasCollector(c.env, each) && mayPrompt(each, Date.now())) promptRefresh(c, each);
  }
  return delivery;
}

async function storeAlerts(c: Context<HookEnv>, body: unknown): Promise<Delivery> {
  const { data, error } = AlertmanagerBody.safeParse(body);
  if (error) throw invalidRequest(describeIssues(error));
  const changes = readAlerts(data, c.var.webhook, configOf(c.env).components, Date.now());
  await journalOf(c.env).status.receiveAlerts(changes);
  await publishWrite(c);
  const count = changes.firing.length + changes.resolved.length;
  const summary = `${count} of its alerts ${count === 1 ? "has" : "have"} a fleetlamp_component label or labels that a component lists under alerts.`;
  const delivery: Delivery = { at: iso(Date.now()), outcome: count > 0 ? "stored" : "ignored", summary };
  await journalOf(c.env).deployments.noteDelivery(c.var.webhook.name, delivery);
  return delivery;
}

/** The body is ignored, so a job can send anything or nothing. */
async function storeHeartbeat(c: Context<HookEnv>): Promise<Delivery> {
  const { name } = c.var.webhook;
  await journalOf(c.env).heartbeats.receive(name);
  const delivery: Delivery = { at: iso(Date.now()), outcome: "stored", summary: "A heartbeat." };
  await journalOf(c.env).deployments.noteDelivery(name, delivery);
  return delivery;
}

export const hookRoutes = createRouter();
hookRoutes.route("/", receiver);

hookRoutes.openAPIRegistry.registerPath({
  method: "post",
  path: "/hooks/{name}",
  tags: ["Deployments"],
  summary: "Receive a webhook",
  description:
    "Takes the webhook's own secret: as `X-Signature` for the type `flux`, and as a bearer token for the rest. " +
    "The body shown is that of the type `generic`. A `heartbeat` needs none, and the other types take what their senders send.",
  security: [{ webhookSecret: [] }],
  request: { params: z.object({ name: z.string() }), body: jsonBody(GenericEvent) },
  responses: { 200: json(Delivery, "It is stored, was stored before, or tells of nothing to store.") },
});
