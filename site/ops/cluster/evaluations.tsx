import type { DemandGroup, PoolEvaluation } from "../../../shared/capacity/model/demand.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { CutShort } from "../parts/facts.tsx";
import { capacityLink } from "../parts/links.tsx";
import { listed } from "../parts/words.ts";

const RESULTS: Record<PoolEvaluation["result"], { tone: Tone; label: string }> = {
  declared_compatible: { tone: "good", label: "Compatible" },
  unknown: { tone: "muted", label: "Not known" },
  incompatible: { tone: "bad", label: "Ruled out" },
};

function Evaluation({ cluster, evaluation }: { cluster: string; evaluation: PoolEvaluation }) {
  const { pool, result, evidence, evidenceMeta, unknownPredicates } = evaluation;
  return (
    <li>
      <a class="name" href={capacityLink(cluster, { pool: pool.name })}>
        {pool.name}
      </a>
      <Badge tone={RESULTS[result].tone}>{RESULTS[result].label}</Badge>
      <div>
        {evidence.map(({ explanation, sourcePath, observedValues, expectedValues }) => (
          <p key={sourcePath + explanation}>
            {explanation}
            {observedValues[0] !== "not_ready" && (
              <small>
                {observedValues.join(", ")}
                {expectedValues.length > 0 && `, against ${expectedValues.join(", ")}`}
              </small>
            )}
          </p>
        ))}
        <CutShort shown={evidence.length} total={evidenceMeta.total} />
        {result === "declared_compatible" && <p>Its settings allow a node for these pods.</p>}
        {result === "unknown" && <p>Could not be checked: {listed(unknownPredicates)}.</p>}
      </div>
    </li>
  );
}

/** The pool with the fewest mismatches is first, because it is the easiest to change. */
export function Evaluations({ cluster, group }: { cluster: string; group: DemandGroup }) {
  const { poolEvaluations, poolEvaluationsMeta } = group;
  return poolEvaluations.length === 0 ? null : (
    <div class="lines">
      <h3>Whether a pool could add a node</h3>
      <ul class="evaluations">
        {sortBy(poolEvaluations, ({ evidence }) => evidence.length).map((evaluation) => (
          <Evaluation key={evaluation.pool.name} cluster={cluster} evaluation={evaluation} />
        ))}
      </ul>
      <CutShort shown={poolEvaluations.length} total={poolEvaluationsMeta.total} />
    </div>
  );
}
