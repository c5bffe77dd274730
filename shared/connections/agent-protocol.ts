import * as z from "zod";
import { parseJson } from "../lib/json.ts";
import { SECOND } from "../lib/time.ts";

/*
 * What a Collector and an agent say to each other over a WebSocket. They are upgraded separately, so each side ignores
 * the fields and message types that it does not know. A change that cannot be ignored needs a new subprotocol, and both
 * sides must then go on speaking the previous one for a release.
 */

export const AGENT_PATH = "/agent";

/** The WebSocket subprotocols that this release speaks, newest first. */
export const AGENT_PROTOCOLS = ["fleetlamp.agent.v1"];

/** The newest subprotocol that both sides speak, given the handshake's Sec-WebSocket-Protocol header. */
export const protocolAmong = (offered: string | null | undefined): string | undefined =>
  AGENT_PROTOCOLS.find((protocol) => offered?.split(",").some((each) => each.trim() === protocol));

/** What an agent says about itself when it connects. */
export const AGENT_HEADERS = { version: "Fleetlamp-Agent-Version", clusterUid: "Fleetlamp-Cluster-Uid" };

/** The agent sends `ping` as text, and the runtime answers it without waking the Collector. */
export const KEEPALIVE = { ping: "ping", pong: "pong", interval: 20 * SECOND };

/** From the Collector, as JSON text. */
export const CollectorMessage = z.discriminatedUnion("type", [
  // The agent stops reading an answer while `window` bytes of it are unacknowledged.
  z.object({ type: z.literal("get"), id: z.string(), path: z.string(), accept: z.string(), window: z.number() }),
  z.object({ type: z.literal("ack"), id: z.string(), bytes: z.number() }),
  z.object({ type: z.literal("cancel"), id: z.string() }),
]);
export type CollectorMessage = z.infer<typeof CollectorMessage>;

/** From the agent, as a binary message: this as one line of JSON, and then the next bytes of the body. */
const AnswerPart = z.object({
  id: z.string(),
  /** On the first part. */
  head: z.object({ status: z.int().min(200).max(599), headers: z.record(z.string(), z.string()) }).optional(),
  /** On the last part of a body that is whole. */
  end: z.boolean().optional(),
  /** The API server could not be reached, or its answer broke off. */
  failed: z.string().optional(),
  /** The agent does not pass this request. */
  refused: z.string().optional(),
});
export type AnswerPart = z.infer<typeof AnswerPart>;

export const encodePart = (part: AnswerPart): Uint8Array => new TextEncoder().encode(`${JSON.stringify(part)}\n`);

export function decodePart(message: Uint8Array): (AnswerPart & { body: Uint8Array }) | undefined {
  const newline = message.indexOf(0x0a);
  if (newline < 0) return undefined;
  const part = AnswerPart.safeParse(parseJson(new TextDecoder().decode(message.subarray(0, newline)))).data;
  return part && { ...part, body: message.subarray(newline + 1) };
}
