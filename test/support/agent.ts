import { onTestFinished } from "vitest";
import { runAgent } from "../../cli/agent/agent.ts";
import { connectionTo } from "../../cli/demo/agents.ts";

/** The real agent, in this process, between a Fleetlamp and a fake cluster. It stops when the test ends. */
export function startAgent(url, api, options) {
  const stopping = new AbortController();
  const lines = [];
  const settings = { url, cluster: connectionTo(api), groups: [], log: (line) => lines.push(line), ...options };
  const running = runAgent(settings, stopping.signal);
  const stop = () => {
    stopping.abort();
    return running;
  };
  onTestFinished(stop);
  return { lines, stop };
}
