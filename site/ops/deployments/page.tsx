import { useParam } from "../kit/filters.tsx";
import { SignedIn } from "../kit/page.tsx";
import { withQuery } from "../kit/request.ts";
import { AnsweredPage, type View, Views } from "../parts/views.tsx";
import { DeploymentDetail } from "./detail.tsx";
import { Metrics } from "./metrics.tsx";
import { Receivers } from "./receivers.tsx";
import { METRICS_PERIODS, TIMELINE_PERIODS, useDeliveryScope } from "./scope.tsx";
import { Timeline } from "./timeline.tsx";
import { Webhooks } from "./webhooks.tsx";

const VIEWS: View<object>[] = [
  { id: "", label: "Timeline", Content: Timeline },
  { id: "metrics", label: "Delivery metrics", Content: Metrics },
  { id: "webhooks", label: "Webhooks", Content: Webhooks },
  { id: "notifications", label: "Notifications", Content: Receivers },
];

export function DeploymentsPage() {
  const [id] = useParam("id");
  const [current] = useParam("view");
  const scope = useDeliveryScope(current === "metrics" ? METRICS_PERIODS : TIMELINE_PERIODS);
  return (
    <SignedIn>
      {id ? (
        <DeploymentDetail id={id} />
      ) : (
        <AnsweredPage title="Deployments">
          <Views views={VIEWS} link={(view) => withQuery("/ops/deployments", { view, ...scope })} props={{}} />
        </AnsweredPage>
      )}
    </SignedIn>
  );
}
