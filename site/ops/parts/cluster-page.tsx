import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { ClusterSummary } from "../../../shared/status/model.ts";
import { ConnectionBadge } from "../fleet/connection.tsx";
import { worstFirst } from "../fleet/summary.ts";
import { keepOnlyParams, useParam } from "../kit/filters.tsx";
import { withQuery } from "../kit/request.ts";
import { Callout, Empty, Loaded } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { useData, useList } from "../kit/use-data.ts";
import { AgentStatus, InstallAgent } from "./agent.tsx";
import { ReadKinds } from "./links.tsx";
import { Answer, AnsweredPage } from "./views.tsx";

export interface InCluster {
  cluster: ClusterSummary;
}

const isDirect = ({ source }: ClusterSummary) => source === "direct";

const variableFor = (name: string) => `AGENT_SECRET_${name.toUpperCase().replace(/\W/g, "_")}`;

const entryFor = (name: string) => `clusters:
  - name: ${name}
    agent: \${${variableFor(name)}}`;

function HowToConnect({ cluster: { name, project, source } }: InCluster) {
  return (
    <div class="card padded stack">
      <Answer>
        {source === "paralus"
          ? `${name} is known only to Paralus, which does not say what runs in it.`
          : `Fleetlamp has no connection to ${name}.`}
      </Answer>
      <h2>Connect {name}</h2>
      <ol class="how-to">
        <li>
          Add it to <code>fleetlamp.yaml</code> under the same name, with a long random secret. Then restart or deploy.
          With <code>fleetlamp serve</code>, a kubeconfig <code>context</code> will do instead of an agent.
          <pre class="code">{entryFor(name)}</pre>
        </li>
        <InstallAgent name={name} />
      </ol>
      {project && <a href={withQuery("/ops/paralus", { project, name })}>See what Paralus reports</a>}
    </div>
  );
}

function Reached({ cluster, children }: InCluster & { children: ComponentChildren }) {
  const { name, connection, error, asOf } = cluster;
  if (!isDirect(cluster)) return <HowToConnect cluster={cluster} />;
  if (!asOf && error && cluster.agents?.length === 0) {
    return (
      <div class="card padded stack">
        <Answer>{`${name} is waiting for its agent to connect.`}</Answer>
        <ol class="how-to">
          <InstallAgent name={name} />
        </ol>
      </div>
    );
  }
  if (!asOf) {
    return (
      <Empty title={error ? "It cannot be reached" : "Reading it for the first time"}>
        <Answer>{`${name} has not been read yet.`}</Answer>
        {error ?? "This page fills in as soon as that is done."}
      </Empty>
    );
  }
  return (
    <>
      {connection === "unreachable" && (
        <Callout tone="bad" title={`${name} cannot be reached.`}>
          {error} What follows was read <Ago at={asOf} />.
        </Callout>
      )}
      {children}
    </>
  );
}

interface PickerProps {
  clusters: ClusterSummary[];
  name: string;
  onPick: (name: string) => void;
}

function Picker({ clusters, name, onPick }: PickerProps) {
  const cluster = clusters.find((each) => each.name === name);
  const group = (label: string, members: ClusterSummary[]) =>
    members.length > 0 && (
      <optgroup label={label}>
        {members.map((each) => (
          <option key={each.name}>{each.name}</option>
        ))}
      </optgroup>
    );
  return (
    <>
      {cluster?.asOf && isDirect(cluster) && (
        <small>
          Read <Ago at={cluster.asOf} />
          {cluster.agents && <AgentStatus agents={cluster.agents} />}
        </small>
      )}
      {cluster && <ConnectionBadge connection={cluster.connection} stale={cluster.stale} />}
      <select class="picker" aria-label="Cluster" value={name} onChange={(event) => onPick(event.currentTarget.value)}>
        {!cluster && <option>{name}</option>}
        {group(
          "Read directly",
          clusters.filter((each) => isDirect(each) && !each.agents),
        )}
        {group(
          "Read through an agent",
          clusters.filter((each) => each.agents),
        )}
        {group(
          "Not read directly",
          clusters.filter((each) => !isDirect(each)),
        )}
      </select>
    </>
  );
}

/** For a page about one object, which has no picker. */
export function WithReadKinds({ cluster, children }: { cluster: string; children: ComponentChildren }) {
  const { value } = useData("/api/clusters/{cluster}", { cluster });
  return <ReadKinds.Provider value={value?.coverage}>{children}</ReadKinds.Provider>;
}

/** Any other filter names something in one cluster, such as a node group or a pod, and is dropped on a switch. */
const SAME_IN_ANY_CLUSTER = [
  "view",
  "q",
  "health",
  "kind",
  "state",
  "type",
  "days",
  "namespace",
  "sort",
  "sort-members",
];

interface ClusterPageProps {
  title: string;
  /** Where the cluster's name is in the URL. */
  param: string;
  children: (cluster: ClusterSummary) => ComponentChildren;
}

/** A page about one cluster. Without a name in the URL, it opens on the one that most needs attention. */
export function ClusterPage({ title, param, children }: ClusterPageProps) {
  const data = useList("/api/clusters");
  const [chosen, choose] = useParam(param);
  const clusters = data.value?.items ?? [];
  const name = chosen || (worstFirst(clusters).find(isDirect) ?? clusters[0])?.name;
  const cluster = clusters.find((each) => each.name === name);
  useEffect(() => {
    if (name && !chosen) choose(name);
  }, [name, chosen]);
  const pick = (other: string) => {
    keepOnlyParams(SAME_IN_ANY_CLUSTER);
    choose(other);
  };

  return (
    <AnsweredPage
      title={name ? `${title} of ${name}` : title}
      actions={name && data.value && <Picker clusters={clusters} name={name} onPick={pick} />}
    >
      {cluster ? (
        <Reached key={name} cluster={cluster}>
          <ReadKinds.Provider value={cluster.coverage}>{children(cluster)}</ReadKinds.Provider>
        </Reached>
      ) : (
        <Loaded data={data}>
          {() => (
            <Empty title={name ? "There is no cluster of that name" : "No clusters are connected yet"}>
              Clusters are listed under <code>clusters</code> in <code>fleetlamp.yaml</code>.
            </Empty>
          )}
        </Loaded>
      )}
    </AnsweredPage>
  );
}
