import type { RolloutDetail } from "../../../../shared/resources/argo/rollout.ts";
import type { WorkloadDetail } from "../../../../shared/resources/workloads/detail.ts";
import { Meter } from "../../kit/figures.tsx";
import { Section } from "../../kit/page.tsx";
import { Unobserved } from "../../kit/states.tsx";
import { type Column, Table } from "../../kit/table.tsx";
import { formatPercent, formatResources } from "../../parts/amounts.ts";
import { Facts } from "../../parts/facts.tsx";
import { ResourceLink } from "../../parts/links.tsx";
import { dotted, spaced } from "../../parts/words.ts";
import type { KindView, KindViewProps } from "./view.ts";

type Replicated = Pick<WorkloadDetail, "replicas" | "autoscalers" | "containers">;

function Replicas({ detail: { replicas, autoscalers } }: { detail: Replicated }) {
  const { desired, available, updated } = replicas;
  const { hpa } = autoscalers;
  if (desired === 0) return <span class="quiet">Scaled to zero</span>;
  return (
    <Meter
      label="Replicas"
      percent={(100 * available) / desired}
      tone={available >= desired ? "good" : available === 0 ? "bad" : "warn"}
      text={`${available} of ${desired} available`}
      detail={dotted(
        updated < desired && `${updated} updated`,
        hpa &&
          (hpa.pinnedAtMaximum
            ? "at its autoscaler's maximum"
            : `scales from ${hpa.minReplicas} to ${hpa.maxReplicas}`),
      )}
    />
  );
}

const CONTAINER_COLUMNS: Column<Replicated["containers"][number]>[] = [
  { title: "Container", width: "22%", cell: ({ name }) => <b>{name}</b> },
  { title: "Image", wide: true, cell: ({ image }) => <code>{image}</code> },
  { title: "Requests", width: "26%", wide: true, cell: ({ requests }) => formatResources(requests) || "None" },
];

const Containers = ({ detail: { containers } }: { detail: Replicated }) =>
  containers.length === 0 ? null : (
    <Section title="Containers">
      <Table label="Containers" columns={CONTAINER_COLUMNS} rows={containers} rowKey={({ name = "" }) => name} />
    </Section>
  );

function AutoscalersAndContainers({ cluster, subject: { namespace }, detail }: KindViewProps<Replicated>) {
  const { hpa, vpa, cronHpa } = detail.autoscalers;
  const link = (group: string, kind: string, name: string) => (
    <ResourceLink cluster={cluster} to={{ group, kind, namespace, name }}>
      {name}
    </ResourceLink>
  );
  const links = {
    Horizontal: hpa && link("autoscaling", "HorizontalPodAutoscaler", hpa.name),
    Vertical: vpa && link("autoscaling.k8s.io", "VerticalPodAutoscaler", vpa.name),
    "On a schedule": cronHpa && link(cronHpa.group, "CronHPA", cronHpa.name),
  };
  return (
    <>
      {(hpa || vpa || cronHpa) && (
        <Section title="Autoscalers">
          <div class="card padded">
            <Facts of={links} />
          </div>
        </Section>
      )}
      <Containers detail={detail} />
    </>
  );
}

export const workloadView: KindView<WorkloadDetail> = { Summary: Replicas, More: AutoscalersAndContainers };

function Canary({ steps, step, setWeight, actualWeight, maxWeight = 100, aborted }: RolloutDetail) {
  const share = (weight: number) => formatPercent((100 * weight) / maxWeight);
  const nameOf = ({ type, weight, duration }: RolloutDetail["steps"][number]) => {
    if (type === "pause") return duration ? `Wait ${duration}` : "Wait for promotion";
    return weight === undefined ? spaced(type) : share(weight);
  };
  return (
    <>
      {actualWeight === undefined ? (
        <p>
          Canary weight: <Unobserved reason="its ReplicaSets could not be read" />
        </p>
      ) : (
        <Meter
          label="Canary weight"
          percent={(100 * actualWeight) / maxWeight}
          tone={aborted ? "bad" : "info"}
          text={
            aborted ? `Aborted, ${share(actualWeight)} on the new version` : `${share(actualWeight)} on the new version`
          }
          detail={dotted(
            setWeight !== undefined && `set to ${share(setWeight)}`,
            step && `${step.replace("/", " of ")} steps done`,
          )}
        />
      )}
      {steps.length > 0 && (
        <ol class="steps" aria-label="Steps">
          {steps.map((each, index) => (
            <li key={index} class={each.state} aria-current={each.state === "current" ? "step" : undefined}>
              {nameOf(each)}
            </li>
          ))}
        </ol>
      )}
    </>
  );
}

export const rolloutView: KindView<RolloutDetail> = {
  Summary: ({ detail }) => (
    <div class="section">
      <Replicas detail={detail} />
      {detail.strategy === "canary" && <Canary {...detail} />}
      {detail.strategy === "blueGreen" && (
        <p>
          {dotted(
            "Blue-green",
            detail.services.active && `active on ${detail.services.active}`,
            detail.services.preview && `preview on ${detail.services.preview}`,
            detail.paused && "paused",
          )}
        </p>
      )}
    </div>
  ),
  More: AutoscalersAndContainers,
};
