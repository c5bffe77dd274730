import { unique } from "../../../shared/lib/collections.ts";
import type { ConnectedAgent } from "../../../shared/status/model.ts";

/** Follows "Read 5 s ago". */
export function AgentStatus({ agents }: { agents: ConnectedAgent[] }) {
  if (agents.length === 0) return <> through an agent, which is not connected</>;
  const versions = unique(agents.map(({ version }) => `v${version}`)).join(", ");
  return <>{` through ${agents.length === 1 ? "an agent" : `${agents.length} agents`} (${versions})`}</>;
}

const shellWord = (word: string) => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Steps for a numbered list. */
export function InstallAgent({ name }: { name: string }) {
  return (
    <>
      <li>
        Install the agent and its read-only role. It dials out, so the cluster needs no open port.
        <pre class="code">
          {`fleetlamp manifest agent --cluster ${shellWord(name)} --url ${location.origin} --image IMAGE | kubectl apply -f -`}
        </pre>
      </li>
      <li>
        Give it the cluster's <code>agent</code> secret.
        <pre class="code">kubectl -n fleetlamp create secret generic fleetlamp-agent --from-literal=secret=SECRET</pre>
      </li>
      <li>
        This page fills in once it connects. If it does not, its log says why.
        <pre class="code">kubectl -n fleetlamp logs deployment/fleetlamp-agent</pre>
      </li>
    </>
  );
}
