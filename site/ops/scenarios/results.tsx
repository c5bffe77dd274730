import type { ComponentChildren } from "preact";
import { type ResourceRef, refKey } from "../../../shared/kubernetes/object.ts";
import { plural } from "../../../shared/lib/text.ts";
import type {
  ClusterScenario,
  LostCluster,
  ScenarioReport,
  ScenarioVerdict,
} from "../../../shared/planning/scenarios/model.ts";
import { capInWords, LOST_CLUSTER_WORDS, SCENARIO_WORDS } from "../../../shared/planning/scenarios/words.ts";
import { UNMODELLED_WORDS } from "../../../shared/planning/words.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { Ago } from "../kit/time.tsx";
import { CutShort, Facts } from "../parts/facts.tsx";
import { capacityLink, fullName, ResourceLink } from "../parts/links.tsx";
import { Notes } from "../parts/notes.tsx";
import { limitInWords } from "../parts/words.ts";

const TONES: Record<ScenarioVerdict, Tone> = {
  fits: "good",
  fits_with_growth: "info",
  unknown: "muted",
  at_risk: "warn",
  fails: "bad",
};

interface CardProps {
  answer: ClusterScenario | LostCluster;
  title: string;
  words: Record<ScenarioVerdict, string>;
  children: ComponentChildren;
}

const Card = ({ answer: { cluster, verdict, summary }, title, words, children }: CardProps) => (
  <article class="card padded section" aria-label={title}>
    <div class="spread">
      <h2>
        <a href={capacityLink(cluster)}>{title}</a>
      </h2>
      <Badge tone={TONES[verdict]}>{words[verdict]}</Badge>
    </div>
    <p>{summary}</p>
    {children}
  </article>
);

interface WorkloadsProps<Item> {
  title: string;
  cluster: string;
  items: Item[];
  total?: number;
  describe: (item: Item) => string;
}

/** A workload that the scenario adds does not exist yet, and so has no page to link to. */
function Workloads<Item extends { ref: ResourceRef; planned?: true }>(props: WorkloadsProps<Item>) {
  const { title, cluster, items, total = 0, describe } = props;
  if (items.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ul class="notes">
        {items.map((item) => (
          <li key={`${refKey(item.ref)} ${item.planned}`}>
            {item.planned ? `${fullName(item.ref)} (new)` : <ResourceLink cluster={cluster} to={item.ref} />}:{" "}
            {describe(item)}
          </li>
        ))}
      </ul>
      <CutShort shown={items.length} total={total} />
    </div>
  );
}

function RemainingCluster({ answer }: { answer: ClusterScenario }) {
  const { cluster, added, displaced, placed, newNodes = [], unmodelled, asOf } = answer;
  const facts = {
    "Pods to place": added?.toLocaleString("en"),
    "From lost nodes": displaced ? displaced.toLocaleString("en") : undefined,
    "Placed on today's nodes": placed?.toLocaleString("en"),
  };
  return (
    <Card answer={answer} title={cluster} words={SCENARIO_WORDS}>
      {Boolean(added) && <Facts of={facts} />}
      {newNodes.length > 0 && (
        <div>
          <h3>Nodes that would close the gap</h3>
          <ul class="notes">
            {newNodes.map(({ pool, nodes, withinLimit, like }) => (
              <li key={like}>
                <b>{pool}</b>: {plural(nodes, "node")} like{" "}
                <ResourceLink cluster={cluster} to={{ group: "", kind: "Node", name: like }} />. An autoscaler may add{" "}
                {withinLimit || "none"}.
              </li>
            ))}
          </ul>
        </div>
      )}
      <Workloads
        title="Left over on today's nodes"
        cluster={cluster}
        items={answer.unplaced}
        total={answer.unplacedWorkloads}
        describe={({ replicas, limitedBy }) => `${plural(replicas, "pod")}, limited by ${limitInWords(limitedBy)}`}
      />
      <Workloads
        title="Stopped at a cap"
        cluster={cluster}
        items={answer.capped}
        total={answer.cappedWorkloads}
        describe={capInWords}
      />
      {asOf && (
        <small>
          {unmodelled.map((doubt) => `${UNMODELLED_WORDS[doubt]} `)}Read <Ago at={asOf} />.
        </small>
      )}
    </Card>
  );
}

export const ScenarioResults = ({ report: { clusters, lost, warnings } }: { report: ScenarioReport }) => (
  <div class="stack">
    <Notes tone="warn" title="Check the manifest." notes={warnings} />
    {lost.map((answer) => (
      <Card key={answer.cluster} answer={answer} title={`Losing ${answer.cluster}`} words={LOST_CLUSTER_WORDS}>
        <Workloads
          title="In no other cluster"
          cluster={answer.cluster}
          items={answer.stranded}
          total={answer.strandedWorkloads}
          describe={({ replicas }) => plural(replicas, "replica")}
        />
      </Card>
    ))}
    {clusters.map((answer) => (
      <RemainingCluster key={answer.cluster} answer={answer} />
    ))}
  </div>
);
