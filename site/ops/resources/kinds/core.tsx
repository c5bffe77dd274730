import type { NamespaceOverview } from "../../../../shared/resources/answers/model.ts";
import type { QuotaDetail } from "../../../../shared/resources/core/resource-quota.ts";
import type { Pod } from "../../../../shared/resources/pod.ts";
import { Meter } from "../../kit/figures.tsx";
import { Section } from "../../kit/page.tsx";
import { Loaded, Unobserved } from "../../kit/states.tsx";
import { Ago } from "../../kit/time.tsx";
import { useData } from "../../kit/use-data.ts";
import { formatPercent, formatQuantityOf, formatResources } from "../../parts/amounts.ts";
import { Facts } from "../../parts/facts.tsx";
import { capacityLink, fullName, ResourceLink, resourceLink, resourcesLink } from "../../parts/links.tsx";
import type { KindView } from "./view.ts";

const QuotaMeters = ({ detail }: { detail: QuotaDetail }) => (
  <div class="meters">
    {detail.usage.map(({ resource, hard, used, ratio }) =>
      used === undefined || ratio === undefined ? (
        <p key={resource}>
          {resource}: {used === undefined ? <Unobserved reason="not counted yet" /> : "none allowed"}
        </p>
      ) : (
        <Meter
          key={resource}
          label="Quota"
          percent={100 * ratio}
          text={`${resource} ${formatPercent(100 * ratio)}`}
          detail={`${formatQuantityOf(resource, used)} of ${formatQuantityOf(resource, hard)}`}
        />
      ),
    )}
  </div>
);

export const quotaView: KindView<QuotaDetail> = { Summary: QuotaMeters };

export const namespaceView: KindView<unknown> = {
  More: ({ cluster, subject }) => {
    const data = useData("/api/clusters/{cluster}/namespaces/{name}", { cluster, name: subject.name });
    const contents = (
      <a class="button" href={resourcesLink(cluster, { namespace: subject.name })}>
        Show the namespace's resources
      </a>
    );
    return (
      <Section title="Quotas" actions={contents}>
        <Loaded data={data}>
          {(overview) => (
            <div class="card padded">
              <Quotas cluster={cluster} of={overview} />
            </div>
          )}
        </Loaded>
      </Section>
    );
  },
};

export function Quotas({ cluster, of: { name: namespace, spec } }: { cluster: string; of: NamespaceOverview }) {
  if (!spec.resourceQuota) return <Unobserved />;
  if (spec.resourceQuota.quotas.length === 0) return <span class="quiet">None</span>;
  return (
    <div class="section">
      {spec.resourceQuota.quotas.map((quota) => (
        <div key={quota.name} class="lines">
          <small>
            <a href={resourceLink(cluster, { kind: "ResourceQuota", namespace, name: quota.name })}>{quota.name}</a>
            {quota.scopes.map((scope) => ` · ${scope}`)}
          </small>
          <QuotaMeters detail={quota} />
        </div>
      ))}
    </div>
  );
}

export const podView: KindView<Pick<Pod, "phase" | "nodeName" | "restarts" | "requests" | "lastExit">> = {
  Summary: ({ cluster, subject, detail: { phase, nodeName, restarts, requests, lastExit } }) => (
    <>
      <Facts
        of={{
          Phase: phase,
          Node: nodeName ? <ResourceLink cluster={cluster} to={{ kind: "Node", name: nodeName }} /> : "None",
          Restarts: restarts,
          "Last exit": lastExit && (
            <>
              {lastExit.reason}, code {lastExit.exitCode}, in {lastExit.container}{" "}
              {lastExit.finishedAt && <Ago at={lastExit.finishedAt} />}
            </>
          ),
          Requests: formatResources(requests),
        }}
      />
      {phase === "Pending" && !nodeName && (
        <div class="actions">
          <a class="button primary" href={capacityLink(cluster, { view: "demand", pod: fullName(subject) })}>
            Why has it no node?
          </a>
        </div>
      )}
    </>
  ),
};
