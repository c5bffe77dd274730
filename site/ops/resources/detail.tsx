import type { SubjectRef } from "../../../shared/capacity/model/common.ts";
import type { Resource } from "../../../shared/resources/answers/model.ts";
import { OpsPage } from "../kit/page.tsx";
import { Empty, Loaded } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { ConditionsTable } from "../parts/conditions.tsx";
import { Facts } from "../parts/facts.tsx";
import { ResourceLink, resourcesLink } from "../parts/links.tsx";
import { FieldTree, hasContent } from "./fields.tsx";
import { Gaps, HealthBadge } from "./health.tsx";
import { viewOf } from "./kinds/registry.ts";
import { TopologyTree } from "./topology.tsx";

const inWords = ({ ref, health, message }: Resource) =>
  health === "Unknown" && !message
    ? `The health of this ${ref.kind} is not known.`
    : `This ${ref.kind} is ${health.toLowerCase()}${message ? `: ${message.replace(/\.$/, "")}` : ""}.`;

function Report({ cluster, resource, asOf }: { cluster: string; resource: Resource; asOf?: string }) {
  const { ref, health, owner, cause, detail } = resource;
  const { conditions, ...fields } = detail;
  const { Summary, More } = viewOf(ref);
  const props = { cluster, subject: ref, detail };
  const facts = {
    Health: <HealthBadge health={health} />,
    Kind: ref.group ? `${ref.kind}.${ref.group}` : ref.kind,
    Namespace: ref.namespace && <a href={resourcesLink(cluster, { namespace: ref.namespace })}>{ref.namespace}</a>,
    "Owned by": owner && (
      <ResourceLink cluster={cluster} to={owner}>
        {owner.kind} {owner.name}
      </ResourceLink>
    ),
    Cause: cause && (
      <ResourceLink cluster={cluster} to={cause.ref}>
        {cause.reason}: {cause.ref.name}
      </ResourceLink>
    ),
    Read: asOf && <Ago at={asOf} />,
  };
  return (
    <>
      <div class="card padded stack">
        <Facts of={facts} />
        {Summary && <Summary {...props} />}
      </div>
      {More && <More {...props} />}
      <TopologyTree cluster={cluster} subject={ref} />
      {Array.isArray(conditions) && <ConditionsTable conditions={conditions} />}
      {hasContent(fields) && (
        <details class="card fold" open={!Summary}>
          <summary>All that was read</summary>
          <div>
            <FieldTree value={fields} />
          </div>
        </details>
      )}
    </>
  );
}

export function ResourceDetail({ cluster, subject }: { cluster: string; subject: SubjectRef }) {
  const data = useData("/api/clusters/{cluster}/resources", { cluster, ...subject });
  const resource = data.value?.items[0];
  return (
    <OpsPage
      title={subject.name}
      summary={resource && inWords(resource)}
      back={{ title: `Resources of ${cluster}`, href: resourcesLink(cluster) }}
    >
      <Loaded data={data}>
        {({ gaps, asOf }) => (
          <>
            <Gaps gaps={gaps} />
            {resource ? (
              <Report cluster={cluster} resource={resource} asOf={asOf} />
            ) : (
              <Empty title={`No such ${subject.kind} was found`}>
                It may have been deleted, or replaced by one of another name.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </OpsPage>
  );
}
