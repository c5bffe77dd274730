import { except } from "hono/combine";
import { cors } from "hono/cors";
import { notFound } from "../shared/lib/errors.ts";
import { allowCacheBypass, authenticate } from "./access/guard.ts";
import { membersOnly } from "./access/members.ts";
import { agentRoutes } from "./routes/agent.ts";
import { onError } from "./routes/errors.ts";
import { hookRoutes } from "./routes/hooks.ts";
import { idempotent } from "./routes/idempotency.ts";
import { drainBody, limitBody, noStore, streamsBody } from "./routes/middleware.ts";
import { adminRoutes } from "./routes/operator/admin.ts";
import { applicationRoutes } from "./routes/operator/applications.ts";
import { attentionRoutes } from "./routes/operator/attention.ts";
import { auditRefusals } from "./routes/operator/audit-trail.ts";
import { capacityRoutes } from "./routes/operator/capacity.ts";
import { clusterRoutes } from "./routes/operator/clusters.ts";
import { componentRoutes } from "./routes/operator/components.ts";
import { deploymentRoutes } from "./routes/operator/deployments.ts";
import { incidentRoutes } from "./routes/operator/incidents.ts";
import { maintenanceRoutes } from "./routes/operator/maintenance.ts";
import { paralusRoutes } from "./routes/operator/paralus.ts";
import { planningRoutes } from "./routes/operator/planning.ts";
import { reportRoutes } from "./routes/operator/reports.ts";
import { resourceRoutes } from "./routes/operator/resources.ts";
import { openSessionRoutes } from "./routes/operator/sessions.ts";
import { subscriberRoutes } from "./routes/operator/subscribers.ts";
import { feedRoutes } from "./routes/public/feeds.ts";
import { openApiRoutes } from "./routes/public/openapi.ts";
import { pageRoutes } from "./routes/public/pages.ts";
import { statusRoutes } from "./routes/public/status.ts";
import { subscribeRoutes } from "./routes/public/subscribe.ts";
import { type AppEnv, createRouter } from "./routes/router.ts";
import { sessionRoutes } from "./routes/session.ts";
import { signInRoutes } from "./routes/sign-in.ts";
import { checkParameters } from "./routes/unknown-parameters.ts";

const noSuchRoute = () => {
  throw notFound("There is no such route. /api/openapi.json lists them.");
};

/** The order is the access policy: what is mounted below `authenticate` needs a token or a session. */
export const app = createRouter();
app.onError(onError);
app.on(["POST", "PUT", "PATCH", "DELETE"], "*", drainBody);
// An agent has a secret of its own.
app.route("/", agentRoutes);
app.use("/api/*", auditRefusals);
app.use(membersOnly);
app.use(checkParameters(app));
app.get("*", allowCacheBypass);

app.options(
  "*",
  cors({ allowMethods: ["GET", "HEAD"], allowHeaders: ["If-None-Match", "Cache-Control"], maxAge: 86_400 }),
);
for (const routes of [statusRoutes, feedRoutes, openApiRoutes(app)]) app.route("/", routes);
app.get("/api/v2/*", noSuchRoute);

// Webhooks have secrets of their own, and limit their bodies themselves so that a refusal can be recorded.
app.use("/hooks/*", noStore);
app.route("/", hookRoutes);
app.all("/hooks/*", noSuchRoute);

app.use("/api/session", noStore, limitBody);
app.route("/", sessionRoutes);
app.route("/", signInRoutes);

// The answer to a search is not kept, because its addresses must not outlast their erasure.
const oncePerCaller = except(
  "/api/subscribers/search",
  idempotent<AppEnv>((c) => c.var.principal),
);
for (const path of ["/api/*", "/metrics"])
  app.use(path, noStore, authenticate, except(streamsBody, limitBody), oncePerCaller);
for (const routes of [
  clusterRoutes,
  attentionRoutes,
  componentRoutes,
  incidentRoutes,
  maintenanceRoutes,
  planningRoutes,
  capacityRoutes,
  resourceRoutes,
  deploymentRoutes,
  applicationRoutes,
  paralusRoutes,
  reportRoutes,
  subscriberRoutes,
  adminRoutes,
  openSessionRoutes,
]) {
  app.route("/", routes);
}
app.all("/api/*", noSuchRoute);

app.route("/", subscribeRoutes);
app.route("/", pageRoutes);
app.notFound((c) => onError(notFound("There is no such route."), c));
