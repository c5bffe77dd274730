import { isTrue } from "../kubernetes/conditions.ts";
import { parseTime } from "../lib/time.ts";
import { degraded, type Verdict } from "../resources/health.ts";
import { type Inventory, inNamespace } from "../resources/inventory.ts";
import { healthOf, type RecordOf } from "../resources/kind.ts";
import { cronJob } from "../resources/workloads/cron-job.ts";
import { job } from "../resources/workloads/job.ts";

/**
 * A CronJob as a target: degraded from a failed run until one succeeds. Its health follows Argo CD, which calls it
 * healthy while a job runs and when none has ever succeeded.
 *
 * `failedBefore` is the last `failedRunAt`. It is needed when the cluster keeps no failed Job, or denies listing Jobs.
 */
export function judgeCronJob(
  record: RecordOf<typeof cronJob>,
  inventory: Inventory,
  failedBefore: number | undefined,
): { verdict: Verdict; failedRunAt?: number } {
  const { name, namespace, uid, scheduledAt, succeededAt = 0, active, suspended } = record;
  const runs: RecordOf<typeof job>[] = [];
  for (const run of inNamespace(job, namespace, inventory)) {
    const { owner } = run;
    if (owner?.kind === "CronJob" && owner.name === name && (!uid || !owner.uid || owner.uid === uid)) runs.push(run);
  }
  const thatAre = (outcome: string) => runs.filter(({ conditions }) => isTrue(conditions, outcome));
  const startOf = (run: (typeof runs)[number]) => parseTime(run.startTime) ?? run.createdAt ?? 0;
  const [failed, complete] = [thatAre("Failed"), thatAre("Complete")];
  const isRunning = active.length > 0 || runs.length > failed.length + complete.length;

  // A run that was scheduled and is over has failed, unless a success follows it. A recreated CronJob starts afresh.
  const lastEnded = scheduledAt === undefined ? 0 : isRunning ? (failedBefore ?? 0) : scheduledAt;
  const failedAt = Math.max(lastEnded, ...failed.map(startOf));
  const lastSuccess = Math.max(succeededAt, ...complete.map((run) => parseTime(run.completionTime) ?? startOf(run)));

  const verdict = healthOf(cronJob, record);
  if (failedAt <= lastSuccess) return { verdict };
  const reason = lastSuccess > 0 ? "The last finished run failed" : "No run has succeeded yet, and the last one failed";
  return { verdict: suspended ? verdict : degraded(reason), failedRunAt: failedAt };
}
