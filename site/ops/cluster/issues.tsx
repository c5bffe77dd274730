import type { Issue } from "../../../shared/capacity/model/common.ts";
import { Callout } from "../kit/states.tsx";
import { spaced } from "../parts/words.ts";

export const Issues = ({ issues }: { issues: Issue[] }) => (
  <>
    {issues.map(({ id, severity, reason, message, action }) => (
      <Callout key={id} tone={severity === "critical" ? "bad" : "warn"} title={`${spaced(reason)}.`}>
        {message}
        {action && <p class="quiet">{action}</p>}
      </Callout>
    ))}
  </>
);
