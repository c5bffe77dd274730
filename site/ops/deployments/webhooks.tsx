import type { WebhookReport } from "../../../shared/deployments/model.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { Callout, Empty, Loaded } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { useList } from "../kit/use-data.ts";
import { Answer } from "../parts/views.tsx";
import { dotted, listed } from "../parts/words.ts";

/** Whether the latest request was refused. */
const isRefusing = ({ lastRefusal, deliveries: [latest] }: WebhookReport) =>
  lastRefusal !== undefined && (!latest || Date.parse(lastRefusal.at) >= Date.parse(latest.at));

function inWords(hooks: WebhookReport[]): string {
  const refusing = hooks.filter(isRefusing).map(({ name }) => name);
  if (hooks.length === 0) return "No webhook is configured.";
  if (refusing.length > 0) return `The latest request to ${listed(refusing)} was refused.`;
  const heard = hooks.filter(({ deliveries }) => deliveries.length > 0).length;
  return `${heard} of ${plural(hooks.length, "webhook")} ${heard === 1 ? "has" : "have"} received events, and none is refusing them.`;
}

const LATEST = 3;

const Deliveries = ({ deliveries }: Pick<WebhookReport, "deliveries">) => (
  <ol class="deliveries">
    {deliveries.map(({ at, outcome, summary }) => (
      <li key={at + summary}>
        <small>
          <Ago at={at} />
        </small>
        <Badge>{humanize(outcome)}</Badge>
        <span>{summary}</span>
      </li>
    ))}
  </ol>
);

function Webhook({ hook }: { hook: WebhookReport }) {
  const { name, type, cluster, path, deliveries, lastRefusal } = hook;
  const refusing = isRefusing(hook);
  return (
    <article class="card padded section" aria-label={name}>
      <div>
        <div class="spread">
          <h2>{name}</h2>
          {refusing ? (
            <Badge tone="warn">Refused</Badge>
          ) : deliveries.length > 0 ? (
            <Badge tone="good">Receiving</Badge>
          ) : (
            <Badge tone="muted">Nothing yet</Badge>
          )}
        </div>
        <small>
          {dotted(type, cluster && `only ${cluster}`)} · <code>POST {location.origin + path}</code>
        </small>
      </div>
      {lastRefusal && (
        <Callout tone={refusing ? "warn" : "muted"} title={`Refused with ${lastRefusal.status}`}>
          <Ago at={lastRefusal.at} />: {lastRefusal.error}
        </Callout>
      )}
      {deliveries.length > 0 && <Deliveries deliveries={deliveries.slice(0, LATEST)} />}
      {deliveries.length > LATEST && (
        <details class="earlier">
          <summary class="quiet">Earlier deliveries</summary>
          <Deliveries deliveries={deliveries.slice(LATEST)} />
        </details>
      )}
    </article>
  );
}

export function Webhooks() {
  const data = useList("/api/webhooks");
  return (
    <Loaded data={data}>
      {({ items }) => (
        <>
          <Answer>{inWords(items)}</Answer>
          {items.map((hook) => (
            <Webhook key={hook.name} hook={hook} />
          ))}
          {items.length === 0 && (
            <Empty title="Hear of deployments as they happen">
              Add one under <code>webhooks</code> in <code>fleetlamp.yaml</code>. <code>fleetlamp manifest argocd</code>
              , <code>rollouts</code> or <code>flux</code> prints the sender's side.
            </Empty>
          )}
        </>
      )}
    </Loaded>
  );
}
