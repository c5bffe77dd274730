import type { Deployment, Phase } from "../../../shared/deployments/model.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { humanize } from "../../../shared/public/views/parts/format.ts";
import { OpsPage } from "../kit/page.tsx";
import { url, withQuery } from "../kit/request.ts";
import { Callout, Loaded } from "../kit/states.tsx";
import { LocalTime } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { Facts, tags } from "../parts/facts.tsx";
import { fullName, resourcesLink } from "../parts/links.tsx";
import { formatSeconds, PHASE_TONES, placeOf, SOURCE_NAMES } from "./words.ts";

const VERBS: Record<Phase, string> = {
  running: "is running",
  paused: "is paused",
  succeeded: "succeeded",
  failed: "failed",
  aborted: "was aborted",
  superseded: "was superseded",
};

function inWords(deployment: Deployment): string {
  const { phase, rollback, durationSeconds } = deployment;
  const took = durationSeconds === undefined ? "" : ` after ${formatSeconds(durationSeconds)}`;
  return `This ${rollback ? "rollback in" : "deployment to"} ${placeOf(deployment)} ${VERBS[phase]}${took}.`;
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
  const when = {
    Outcome: <Badge tone={PHASE_TONES[phase]}>{humanize(phase)}</Badge>,
    Cluster: cluster ? <a href={resourcesLink(cluster)}>{cluster}</a> : placeOf(deployment),
    Started: <LocalTime at={startedAt} />,
    Finished: finishedAt && <LocalTime at={finishedAt} />,
    Attempt: deployment.attempt > 1 ? deployment.attempt : undefined,
    Source: SOURCE_NAMES[deployment.source],
    By: deployment.actor,
    "Started by": parentId && <Parent id={parentId} />,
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
      {message && <Callout tone={PHASE_TONES[phase]}>{message}</Callout>}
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
