import { version } from "../../package.json";
import { AGENT_PATH, protocolAmong } from "../../shared/connections/agent-protocol.ts";
import { DomainError, invalidRequest } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { GuessLimiter } from "../access/guesses.ts";
import { bearerOf, sameSecret } from "../access/tokens.ts";
import { configOf } from "../env.ts";
import { collectorOf } from "../objects.ts";
import { createRouter } from "./router.ts";

// Counted apart from tokens, so that a fleet of agents whose config is not deployed yet does not lock its operators out.
const guesses = new GuessLimiter(50);

export const agentRoutes = createRouter();

/** Hands an agent's WebSocket to its cluster's Collector. Only that cluster's secret opens it, and no token does. */
agentRoutes.get(AGENT_PATH, (c) => {
  const cluster = configOf(c.env).clusters.find(({ name }) => name === c.req.query("cluster"));
  const secret = bearerOf(c.req.header("Authorization")) ?? "";
  // Callers with no known address are not counted together, or one stranger could keep every agent from connecting.
  const address = c.req.header("CF-Connecting-IP");
  if (address) guesses.check(address, Date.now());
  const isRightSecret = sameSecret(secret, cluster?.agent ?? "");
  // Cluster names are private, so an unknown name gets the same answer as a wrong secret.
  if (!cluster?.agent || !isRightSecret) {
    if (address) guesses.add(address, digest(secret));
    const advice = "Compare --cluster and FLEETLAMP_AGENT_SECRET with the cluster's name and agent in fleetlamp.yaml.";
    throw new DomainError("unauthorized", `No cluster has this name and this agent secret. ${advice}`);
  }
  if (c.req.header("Upgrade")?.toLowerCase() !== "websocket")
    throw invalidRequest(
      "This is not a WebSocket handshake. A proxy in front of Fleetlamp must pass the Upgrade header.",
    );
  if (!protocolAmong(c.req.header("Sec-WebSocket-Protocol")))
    throw invalidRequest(`This agent speaks no protocol that Fleetlamp ${version} does. Run an agent of that version.`);
  return collectorOf(c.env, cluster.name).fetch(c.req.raw);
});
