import * as z from "zod";
import { findCondition } from "../../kubernetes/conditions.ts";
import { Metadata } from "../../kubernetes/object.ts";
import { degraded, healthy, progressing, suspended } from "../health.ts";
import { defineKind } from "../kind.ts";
import { objectName, SafeConditions, safeUrl } from "../redact.ts";
import { explain, NOT_REPORTED } from "../verdicts.ts";
import { count, flag, lenient, optionalObject, optionalText, rows } from "../wire.ts";

// No version of this group is documented.
const BUILD_API = { group: "build.alauda.io", versions: [], namespaced: true };

/** Parameters become the build's environment, so only their names are read. */
const BuildSpec = z.object({
  source: optionalObject({
    type: optionalText,
    contextDir: optionalText,
    git: optionalObject({ url: safeUrl, revision: optionalText, secret: lenient(objectName) }),
  }),
  task: optionalObject({ name: optionalText, kind: optionalText }),
  paramValues: rows({ name: optionalText }),
  output: optionalObject({ image: optionalText, insecure: flag, pushSecret: lenient(objectName) }),
  timeout: optionalText,
});

export const build = defineKind({
  ...BUILD_API,
  kind: "Build",
  plural: "builds",
  schema: z.object({
    metadata: Metadata,
    spec: BuildSpec.optional(),
    status: optionalObject({ ready: flag, conditions: SafeConditions }),
  }),
  reduce: ({ spec = {}, status = {} }) => ({ spec, status }),
  health({ status: { ready, conditions } }) {
    if (ready) return healthy();
    const failure = conditions?.find(({ status }) => status === "False");
    return failure ? degraded(explain(failure)) : progressing("It is not ready");
  },
  detail: ({ spec, status }) => ({ ...spec, ...status }),
});

export const buildRun = defineKind({
  ...BUILD_API,
  kind: "BuildRun",
  plural: "buildruns",
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ ...BuildSpec.shape, build: optionalObject({ name: optionalText }), state: optionalText }),
    status: optionalObject({
      buildSpec: BuildSpec.optional(),
      taskRunName: optionalText,
      startedAt: optionalText,
      completedAt: optionalText,
      output: optionalObject({ digest: optionalText, size: count }),
      conditions: SafeConditions,
    }),
  }),
  reduce: ({ spec = {}, status: { buildSpec, ...status } = {} }) => ({
    run: { ...buildSpec, ...spec, ...status, output: { ...buildSpec?.output, ...spec.output, ...status.output } },
  }),
  health({ run }) {
    const outcome = findCondition(run.conditions, "Succeeded");
    if (!outcome) return NOT_REPORTED;
    if (outcome.status === "True") return healthy(outcome.message);
    if (outcome.status !== "False") return progressing(explain(outcome));
    return /Cancell?ed$/.test(outcome.reason ?? "") ? suspended(explain(outcome)) : degraded(explain(outcome));
  },
  detail: ({ run }) => run,
});
