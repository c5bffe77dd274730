import { groupBy } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import type { ParalusCluster, ParalusProjects } from "../../../shared/paralus/cluster.ts";
import { ConnectionBadge } from "../fleet/connection.tsx";
import { matches, SearchFilter, SelectFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { useScope } from "../kit/session.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { Ago } from "../kit/time.tsx";
import { useData, useList } from "../kit/use-data.ts";
import { dotted, listed } from "../parts/words.ts";
import { ImportCluster, paralusLink } from "./actions.tsx";
import { ClusterDetail } from "./detail.tsx";

const COLUMNS: Column<ParalusCluster>[] = [
  {
    title: "Cluster",
    sort: ({ name }) => name,
    cell: (cluster) => (
      <>
        <a class="name" href={paralusLink(cluster)}>
          {cluster.name}
        </a>
        <small>{cluster.description}</small>
      </>
    ),
  },
  {
    title: "Connection",
    width: "16%",
    sort: ({ connection }) => connection,
    cell: ({ connection }) => <ConnectionBadge connection={connection} />,
  },
  { title: "Location", width: "22%", sort: ({ location = "" }) => location, cell: ({ location }) => location },
  { title: "Platform", width: "16%", cell: ({ provider, distribution }) => dotted(provider, distribution) || null },
  {
    title: "Registered",
    width: "16%",
    sort: ({ createdAt = "" }) => createdAt,
    cell: ({ createdAt }) => createdAt && <Ago at={createdAt} />,
  },
];

function inWords(project: string, clusters: ParalusCluster[]): string {
  if (clusters.length === 0) return `Project ${project} has no clusters.`;
  const counts = [...groupBy(clusters, ({ connection }) => connection)].map(
    ([state, { length }]) => `${length} ${state}`,
  );
  return `Project ${project} has ${plural(clusters.length, "cluster")}: ${listed(counts)}.`;
}

function Inventory({
  projects,
  allowWrites,
  project,
  mayWrite,
}: ParalusProjects & { project: string; mayWrite: boolean }) {
  const data = useList("/api/paralus/projects/{project}/clusters", { project });
  const [search] = useParam("q");
  const rows = (data.value?.items ?? []).filter((each) =>
    matches(search, each.name, each.description, each.location, each.connection, each.provider),
  );
  return (
    <OpsPage
      title="Paralus"
      summary={data.value && inWords(project, data.value.items)}
      actions={mayWrite && <ImportCluster project={project} />}
    >
      <div class="filters">
        <SearchFilter label="Search by name, place or state" />
        <SelectFilter
          label="Project"
          param="project"
          options={projects.map((value) => ({ value, label: `Project ${value}` }))}
        />
      </div>
      <Loaded data={data}>
        {() =>
          rows.length > 0 ? (
            <Table label="Paralus clusters" columns={COLUMNS} rows={rows} rowKey={({ name }) => name} />
          ) : (
            <Empty title={search ? "No cluster matches" : "No clusters yet"} />
          )
        }
      </Loaded>
      {!mayWrite && (
        <p class="quiet">
          Importing and deleting need {allowWrites ? "a token with the scope " : "the setting "}
          <code>{allowWrites ? "paralus" : "paralus.allowWrites"}</code>.
        </p>
      )}
    </OpsPage>
  );
}

function Paralus() {
  const data = useData("/api/paralus/projects");
  const [project] = useParam("project", data.value?.projects[0]);
  const [name] = useParam("name");
  const mayWrite = useScope("paralus") && data.value?.allowWrites === true;
  if (!data.value?.projects.length) {
    return (
      <OpsPage title="Paralus" summary={data.value && "Paralus is not configured."}>
        <Loaded data={data}>
          {() => (
            <Empty title="Bring in your Paralus inventory">
              Add a <code>paralus</code> section to <code>fleetlamp.yaml</code>, with its address, an API key and the
              projects to read.
            </Empty>
          )}
        </Loaded>
      </OpsPage>
    );
  }
  return name ? (
    <ClusterDetail project={project} name={name} mayWrite={mayWrite} />
  ) : (
    <Inventory {...data.value} project={project} mayWrite={mayWrite} />
  );
}

export const ParalusPage = () => (
  <SignedIn>
    <Paralus />
  </SignedIn>
);
