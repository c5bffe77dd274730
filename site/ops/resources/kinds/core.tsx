import type { QuotaDetail } from "../../../../shared/resources/core/resource-quota.ts";
import type { Pod } from "../../../../shared/resources/pod.ts";
import { Meter } from "../../kit/figures.tsx";
import { Unobserved } from "../../kit/states.tsx";
import { formatPercent, formatQuantityOf, formatResources } from "../../parts/amounts.ts";
import { Facts } from "../../parts/facts.tsx";
import { capacityLink, fullName, ResourceLink } from "../../parts/links.tsx";
import type { KindView } from "./view.ts";

export const QuotaMeters = ({ detail }: { detail: QuotaDetail }) => (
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

export const quotaView: KindView<QuotaDetail> = { Glance: QuotaMeters };

export const podView: KindView<Pick<Pod, "phase" | "nodeName" | "restarts" | "requests" | "owner">> = {
  Glance: ({ cluster, subject, detail: { phase, nodeName, restarts, requests, owner } }) => (
    <>
      <Facts
        of={{
          Phase: phase,
          Node: nodeName ? <ResourceLink cluster={cluster} to={{ kind: "Node", name: nodeName }} /> : "None",
          Restarts: restarts,
          Requests: formatResources(requests),
          [owner?.kind ?? "Owner"]: owner && (
            <ResourceLink
              cluster={cluster}
              to={{ ...owner, namespace: owner.kind === "Node" ? undefined : subject.namespace }}
            >
              {owner.name}
            </ResourceLink>
          ),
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
