import type { Connection } from "../../../shared/lib/status.ts";
import type { ParalusCluster } from "../../../shared/paralus/cluster.ts";
import { ConnectionBadge } from "../fleet/connection.tsx";
import { OpsPage, Section } from "../kit/page.tsx";
import { useScope } from "../kit/session.ts";
import { Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { LocalTime } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { formatAmount } from "../parts/amounts.ts";
import { ConditionsTable } from "../parts/conditions.tsx";
import { Facts, labelTags } from "../parts/facts.tsx";
import { capacityLink } from "../parts/links.tsx";
import { dotted } from "../parts/words.ts";
import { DeleteCluster, DownloadManifest, paralusLink } from "./actions.tsx";

const IN_WORDS: Record<Connection, string> = {
  connected: "Paralus reports that its agent is connected.",
  syncing: "Paralus is still reading it.",
  unreachable: "Paralus has lost the connection to its agent.",
  pending: "It is registered, and waits for its agent to be installed.",
  removing: "Paralus is removing it.",
  unknown: "Its agent once registered. Paralus does not say whether it is connected now.",
};

const NODE_COLUMNS: Column<NonNullable<ParalusCluster["nodes"]>[number]>[] = [
  { title: "Node", cell: ({ name }) => <b>{name}</b> },
  { title: "State", width: "18%", cell: ({ state, cordoned }) => dotted(state, cordoned && "cordoned") },
  { title: "Kubelet", width: "18%", cell: ({ kubeletVersion }) => kubeletVersion },
  {
    title: "Allocatable",
    width: "26%",
    cell: ({ allocatable: { cpuCount, memoryKB } = {} }) =>
      dotted(
        cpuCount !== undefined && formatAmount("cpu", cpuCount),
        memoryKB !== undefined && formatAmount("memory", memoryKB * 1024),
      ),
  },
];

const Agent = ({ cluster }: { cluster: ParalusCluster }) => (
  <Section title={cluster.connection === "pending" ? "Install its agent" : "Reinstall its agent"}>
    <div class="card padded section">
      <p>The manifest holds the agent's enrolment tokens, so treat it as a secret. Apply it to the cluster:</p>
      <pre class="code">kubectl apply -f {cluster.name}-agent.yaml</pre>
      <DownloadManifest cluster={cluster} />
    </div>
  </Section>
);

function Report({ cluster, writable }: { cluster: ParalusCluster; writable: boolean }) {
  const { connection, createdAt, nodes, conditions } = cluster;
  const facts = {
    Connection: <ConnectionBadge connection={connection} />,
    Description: cluster.description,
    Location: cluster.location,
    Platform: dotted(cluster.provider, cluster.distribution, cluster.environment),
    Blueprint: cluster.blueprint,
    Registered: createdAt && <LocalTime at={createdAt} />,
    Labels: labelTags(cluster.labels),
  };
  return (
    <>
      <div class="card padded">
        <Facts of={facts} />
      </div>
      {writable && <Agent cluster={cluster} />}
      {nodes && (
        <Section title="Nodes" summary="As Paralus last recorded them.">
          <Table label="Nodes" columns={NODE_COLUMNS} rows={nodes} rowKey={({ name }) => name} />
        </Section>
      )}
      <ConditionsTable
        conditions={conditions
          .filter(({ status }) => status !== "NotSet")
          .map(({ at, ...rest }) => ({ ...rest, lastTransitionTime: at }))}
      />
    </>
  );
}

export function ClusterDetail({ project, name, mayWrite }: { project: string; name: string; mayWrite: boolean }) {
  const data = useData("/api/paralus/projects/{project}/clusters/{name}", { project, name });
  const cluster = data.value;
  const mayRead = useScope("read");
  const writable = mayWrite && cluster?.connection !== "removing";
  const actions = cluster && (
    <>
      {mayRead && (
        <a class="button" href={capacityLink(name)}>
          Capacity
        </a>
      )}
      {writable && <DeleteCluster cluster={cluster} />}
    </>
  );
  return (
    <OpsPage
      title={name}
      summary={cluster && IN_WORDS[cluster.connection]}
      back={{ title: `Project ${project}`, href: paralusLink({ project }) }}
      actions={actions}
    >
      <Loaded data={data}>{(value) => <Report cluster={value} writable={writable} />}</Loaded>
    </OpsPage>
  );
}
