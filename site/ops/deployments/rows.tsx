import type { Deployment } from "../../../shared/deployments/model.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { IMPACT_TONES } from "../../../shared/public/views/parts/tone.ts";
import { lengthOf } from "../incidents/state.tsx";
import { url } from "../kit/request.ts";
import { formatTime } from "../kit/time.tsx";
import { dotted, shortRevision } from "../parts/words.ts";
import type { TimelineEntry } from "./entries.ts";
import { explanationOf, formatSeconds, OUTCOME_LABELS, placeOf, SOURCE_NAMES } from "./words.ts";

export const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });

const Clock = ({ at }: { at: string }) => (
  <time dateTime={at} title={formatTime(at, "full")}>
    {clock.format(new Date(at))}
  </time>
);

function DeploymentRow({ deployment, nested }: { deployment: Deployment; nested?: boolean }) {
  const { id, application, source, revisions, rollback, actor, durationSeconds, startedAt } = deployment;
  const { word, tone } = OUTCOME_LABELS[deployment.outcome];
  const explanation = explanationOf(deployment);
  return (
    <li class={nested ? "entry nested" : "entry"}>
      <Clock at={startedAt} />
      <Badge tone={tone}>{word}</Badge>
      <div>
        <a class="name" href={url`/ops/deployments?id=${id}`}>
          {application}
        </a>{" "}
        to {placeOf(deployment)} <code>{revisions.map(shortRevision).join(", ")}</code>{" "}
        {rollback && <Badge>Rollback</Badge>} {deployment.attempt > 1 && <Badge>Attempt {deployment.attempt}</Badge>}
        {explanation && <p class="quiet">{explanation}</p>}
      </div>
      <small>
        {dotted(SOURCE_NAMES[source], actor, durationSeconds !== undefined && formatSeconds(durationSeconds))}
      </small>
    </li>
  );
}

export function Rows({ entry }: { entry: TimelineEntry }) {
  if ("deployment" in entry) {
    return (
      <>
        <DeploymentRow deployment={entry.deployment} />
        {entry.children.map((child) => (
          <DeploymentRow key={child.id} deployment={child} nested />
        ))}
      </>
    );
  }
  const { id, title, impact, status, draft, startedAt } = entry.incident;
  return (
    <li class={`entry incident ${IMPACT_TONES[impact]}`}>
      <Clock at={startedAt} />
      <Badge tone={IMPACT_TONES[impact]}>Incident</Badge>
      <div>
        <a class="name" href={url`/ops/incidents?id=${id}`}>
          {title}
        </a>
      </div>
      <small>{dotted(draft && "Draft", humanize(status), lengthOf(entry.incident))}</small>
    </li>
  );
}
