import { version } from "../../package.json";
import { unique } from "../../shared/lib/collections.ts";
import { plural } from "../../shared/lib/text.ts";
import { ClusterSummary } from "../../shared/status/model.ts";
import { FLAGS } from "../command.ts";
import { environment } from "../config-file.ts";
import { UserError } from "../errors.ts";
import { callApi, instanceAt } from "../instance.ts";
import { type Diagnosis, fault, note, ok } from "./diagnosis.ts";

const APPLY_AGAIN = 'Apply "fleetlamp manifest agent" again, with the current image.';

/** An agent answers only the Fleetlamp that it has dialled, so that one is asked, if FLEETLAMP_URL names it. */
export async function checkAgent(cluster: string): Promise<Diagnosis[]> {
  if (!environment("FLEETLAMP_URL")?.trim()) {
    const advice = "To ask the running Fleetlamp about it, set FLEETLAMP_URL and FLEETLAMP_TOKEN.";
    return [note("Agent", `It is read through an agent, which cannot be checked from here. ${advice}`)];
  }
  try {
    const instance = instanceAt({ host: FLAGS.host().defaultValue, port: FLAGS.port().defaultValue }, "read");
    const path = `/api/clusters/${encodeURIComponent(cluster)}`;
    return judgeAgent(await callApi(instance, { path, answer: ClusterSummary }));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [fault("Agent", `The running Fleetlamp could not be asked about it. ${error.message}`)];
  }
}

function judgeAgent({ agents, connection, error, coverage }: ClusterSummary): Diagnosis[] {
  if (!agents)
    return [fault("Agent", "The running Fleetlamp has no agent setting for it. Reload or deploy this config.")];
  if (connection === "syncing") return [note("Agent", "It has not been read yet. Try again shortly.")];
  if (connection !== "connected") return [fault("Agent", error ?? "Fleetlamp has no recent reading of it.")];
  if (agents.length === 0) return [fault("Agent", "It disconnected during the last refresh. Its log says why.")];

  const others = unique(agents.map((agent) => agent.version).filter((each) => each !== version));
  const denied = coverage.filter(({ state }) => state === "denied").map(({ kind }) => kind);
  return [
    ok("Agent", `It is read through ${plural(agents.length, "agent")}.`),
    ...others.map((other) => note("Agent", `One runs version ${other}, and this is ${version}. ${APPLY_AGAIN}`)),
    denied.length > 0
      ? fault("RBAC", `It may not read ${denied.join(", ")}. ${APPLY_AGAIN}`)
      : ok("RBAC", "No kind is denied."),
  ];
}
