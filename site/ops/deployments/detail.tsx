import type { Deployment, Outcome } from "../../../shared/deployments/model.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { OpsPage } from "../kit/page.tsx";
import { url, withQuery } from "../kit/request.ts";
import { Callout, Loaded } from "../kit/states.tsx";
import { LocalTime } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { Facts, tags } from "../parts/facts.tsx";
import { fullName, resourcesLink } from "../parts/links.tsx";
import { dotted } from "../parts/words.ts";
import { explanationOf, formatSeconds, OUTCOME_LABELS, placeOf, SOURCE_NAMES } from "./words.ts";

const VERBS: Record<Outcome, string> = {
  landed: "landed",
  unverified: "was reported as a success, which is not verified",
  pending: "is rolling out",
  running: "is running",
  paused: "is paused",
  failed: "failed",
  aborted: "was aborted",
  superseded: "was superseded",
};

function inWords(deployment: Deployment): string {
  const { outcome, phase, rollback } = deployment;
  const verb =
    outcome === "failed" && phase === "succeeded" ? "was reported as a success, but did not land" : VERBS[outcome];
  return `This ${rollback ? "rollback in" : "deployment to"} ${placeOf(deployment)} ${verb}.`;
}

function Parent({ id }: { id: string }) {
  const parent = useData("/api/deployments/{id}", { id }).value;
  return (
    <a href={url`/ops/deployments?id=${id}`}>
      {parent ? `${SOURCE_NAMES[parent.source]}, syncing ${parent.application}` : "A sync"}
    </a>
  );
}

function Report({ deployment }: { deployment: Deployment }) {
  const { phase, message, cluster, ref, startedAt, finishedAt, parentId, url: run } = deployment;
  const { landing, committedAt, durationSeconds, duplicateOf } = deployment;
  const { word, tone } = OUTCOME_LABELS[deployment.outcome];
  const explanation = explanationOf(deployment) ?? landing.reason;
  const when = {
    Outcome: <Badge tone={tone}>{word}</Badge>,
    Reported: dotted(humanize(phase), message !== explanation && message),
    Cluster: cluster ? <a href={resourcesLink(cluster)}>{cluster}</a> : placeOf(deployment),
    Committed: committedAt && <LocalTime at={committedAt} />,
    Started: <LocalTime at={startedAt} />,
    Finished: finishedAt && <LocalTime at={finishedAt} />,
    Took: durationSeconds === undefined ? undefined : formatSeconds(durationSeconds),
    [landing.state === "failed" ? "Seen to fail" : "Seen to land"]: landing.at && <LocalTime at={landing.at} />,
    Attempt: deployment.attempt > 1 ? deployment.attempt : undefined,
    Source: SOURCE_NAMES[deployment.source],
    By: deployment.actor,
    "Started by": parentId && <Parent id={parentId} />,
    "Part of": duplicateOf && (
      <a href={url`/ops/deployments?id=${duplicateOf}`}>The deployment that its sender reported</a>
    ),
    Run: run && /^https?:/i.test(run) && (
      <a href={run} rel="noreferrer">
        {run}
      </a>
    ),
  };
  const what = {
    [ref.kind]: fullName(ref),
    Revisions: tags(deployment.revisions),
    Repositories: tags(deployment.repositories ?? []),
    Images: tags(deployment.images ?? []),
  };
  return (
    <>
      {explanation && <Callout tone={tone}>{explanation}</Callout>}
      <div class="card padded stack">
        <Facts of={when} />
        <Facts of={what} />
      </div>
    </>
  );
}

export function DeploymentDetail({ id }: { id: string }) {
  const data = useData("/api/deployments/{id}", { id });
  const application = data.value?.application;
  return (
    <OpsPage
      title={application ?? "Deployment"}
      summary={data.value && inWords(data.value)}
      back={{ title: "Deployments", href: "/ops/deployments" }}
      actions={
        application && (
          <a class="button" href={withQuery("/ops/deployments", { application, days: 90 })}>
            Its other deployments
          </a>
        )
      }
    >
      <Loaded data={data}>{(deployment) => <Report deployment={deployment} />}</Loaded>
    </OpsPage>
  );
}
