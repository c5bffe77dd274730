import type { Composition, PoolDetail, PoolFact } from "../../../shared/capacity/model/pools.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { Section } from "../kit/page.tsx";
import { Callout, Empty, Loaded } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { ConditionsTable } from "../parts/conditions.tsx";
import { Facts, labelTags, tags } from "../parts/facts.tsx";
import { capacityLink } from "../parts/links.tsx";
import { Answer, AnsweredPage } from "../parts/views.tsx";
import { dotted, taintInWords } from "../parts/words.ts";
import { reasonFor } from "./coverage.tsx";
import { Issues } from "./issues.tsx";
import { LedgerBars } from "./ledger.tsx";
import { PoolMemberTables } from "./members.tsx";
import { requestsInWords } from "./words.ts";

function inWords({ ready, nodes, ledger }: PoolDetail): string {
  const state = ready === undefined ? "Its readiness is not known" : ready ? "It is ready" : "It is not ready";
  if (!nodes) return `${state}.`;
  return nodes.total === 0
    ? `${state}, and has no nodes.`
    : `${state}, with ${plural(nodes.total, "node")}. ${requestsInWords(ledger)}`;
}

const counted = (buckets: Composition["zones"] = []) => tags(buckets.map(({ value, count }) => `${value} × ${count}`));

const isPressure = ({ code }: PoolFact) => code === "configured_limit_pressure";

function Settings({ facts, mode, nodeClass, configuration, disruption, composition, updatedAt }: PoolDetail) {
  const { requirements, taints, startupTaints, labels, weight, replicas, expireAfter } = configuration;
  const { consolidationPolicy, consolidateAfter, budgets } = disruption;
  const settings = {
    Mode: humanize(mode),
    "Last edited": updatedAt && <Ago at={updatedAt} />,
    "Node class":
      nodeClass &&
      dotted(`${nodeClass.reference.kind} ${nodeClass.reference.name}`, nodeClass.ready === false && "not ready"),
    Weight: weight,
    Replicas: replicas,
    "Nodes expire after": expireAfter,
    Consolidation: dotted(consolidationPolicy, consolidateAfter && `after ${consolidateAfter}`),
    "Disruption budgets": tags(
      budgets.map(({ nodes, reasons, schedule, duration }) =>
        dotted(`${nodes} of nodes`, reasons.join(", "), schedule && `${schedule} for ${duration}`),
      ),
    ),
    Requirements: tags(requirements.map(({ key, operator, values }) => `${key} ${operator} ${values.join(", ")}`)),
    Taints: tags(taints.map(taintInWords)),
    "Startup taints": tags(startupTaints.map(taintInWords)),
    Labels: labelTags(labels),
    "Instance types": counted(composition?.instanceTypes),
    "Capacity types": counted(composition?.capacityTypes),
    Zones: counted(composition?.zones),
    Architectures: counted(composition?.architectures),
  };
  return (
    <Section title="Settings and make-up">
      <div class="card padded section">
        {facts
          .filter((fact) => !isPressure(fact))
          .map(({ summary, detail }) => (
            <p key={summary}>
              <b>{summary}.</b> {detail}
            </p>
          ))}
        <Facts of={settings} />
      </div>
    </Section>
  );
}

export function Pool({ cluster, name }: { cluster: string; name: string }) {
  const data = useData("/api/clusters/{cluster}/capacity/pools/{pool}", { cluster, pool: name });
  const actions = (
    <>
      <a class="button" href={capacityLink(cluster, { view: "demand", pool: name })}>
        Pending pods
      </a>
      <a class="button" href={capacityLink(cluster, { view: "activity", pool: name })}>
        Activity
      </a>
    </>
  );
  return (
    <AnsweredPage
      title={`Pool ${name}`}
      back={{ title: `Pools of ${cluster}`, href: capacityLink(cluster, { view: "groups" }) }}
      actions={data.value?.pool && actions}
    >
      <Loaded data={data}>
        {({ pool, coverage }) =>
          pool ? (
            <>
              <Answer>{inWords(pool)}</Answer>
              <Issues issues={pool.issues} />
              {pool.facts.filter(isPressure).map(({ summary, detail }) => (
                <Callout key={summary} tone="warn" title={`${summary}.`}>
                  {detail}
                </Callout>
              ))}
              <Section title="Ledger">
                <LedgerBars totals={pool.ledger} coverage={coverage} />
              </Section>
              <PoolMemberTables cluster={cluster} pool={name} />
              <Settings {...pool} />
              <ConditionsTable conditions={pool.conditions} />
            </>
          ) : (
            <Empty title="Pools were not observed">{reasonFor(coverage.nodePools)}</Empty>
          )
        }
      </Loaded>
    </AnsweredPage>
  );
}
