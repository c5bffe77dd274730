import * as z from "zod";
import { findCondition } from "../../kubernetes/conditions.ts";
import { IntOrString, Metadata } from "../../kubernetes/object.ts";
import { LabelSelector, Requirement } from "../../kubernetes/selectors.ts";
import { isObject } from "../../lib/collections.ts";
import { degraded, healthy, progressing } from "../health.ts";
import { type Inventory, inNamespace } from "../inventory.ts";
import { defineKind, healthOf } from "../kind.ts";
import { SafeConditions, safeMessage, safeUrl } from "../redact.ts";
import { explain, NOT_REPORTED } from "../verdicts.ts";
import { optionalObject, optionalText, rows, texts } from "../wire.ts";
import { argoApplication } from "./application.ts";
import { ApplicationSpec, sourcesOf } from "./application-schema.ts";

const Generators = z.array(z.record(z.string(), z.unknown())).optional();

/** A generator's elements and `values` can hold Helm values, so elements are only counted and `values` is dropped. */
const GeneratorSettings = z.object({
  repoURL: safeUrl,
  revision: optionalText,
  selector: LabelSelector.optional(),
  mergeKeys: texts,
  elements: z.array(z.unknown()).optional(),
  generators: Generators,
});

interface Generator extends Omit<z.infer<typeof GeneratorSettings>, "elements" | "generators"> {
  type: string;
  elements?: number;
  generators?: Generator[];
}

export const applicationSet = defineKind({
  group: "argoproj.io",
  kind: "ApplicationSet",
  plural: "applicationsets",
  versions: ["v1alpha1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      generators: Generators,
      template: optionalObject({ metadata: optionalObject({ name: optionalText }), spec: ApplicationSpec.optional() }),
      strategy: optionalObject({
        type: optionalText,
        rollingSync: optionalObject({
          steps: rows({ matchExpressions: z.array(Requirement).optional(), maxUpdate: IntOrString.optional() }),
        }),
      }),
    }),
    status: optionalObject({
      conditions: SafeConditions,
      applicationStatus: rows({
        application: optionalText,
        status: optionalText,
        step: optionalText,
        message: safeMessage,
        targetRevisions: texts,
      }),
    }),
  }),
  reduce: ({ spec: { generators = [], template, strategy } = {}, status = {} }) => ({
    generators: generators.map(generatorOf),
    template: {
      name: template?.metadata?.name,
      project: template?.spec?.project,
      destination: template?.spec?.destination,
      syncPolicy: template?.spec?.syncPolicy,
      ignoreDifferences: template?.spec?.ignoreDifferences,
      sources: sourcesOf(template?.spec),
    },
    strategy: strategy?.type ?? "AllAtOnce",
    steps: strategy?.rollingSync?.steps ?? [],
    progress: status.applicationStatus ?? [],
    conditions: status.conditions ?? [],
  }),
  health({ conditions }) {
    const error = findCondition(conditions, "ErrorOccurred");
    const upToDate = findCondition(conditions, "ResourcesUpToDate");
    const rollout = findCondition(conditions, "RolloutProgressing");
    if (error?.status === "True") return degraded(explain(error));
    if (upToDate?.status === "False") return degraded(explain(upToDate));
    if (rollout?.status === "True") return progressing(explain(rollout));
    return upToDate?.status === "True" ? healthy(upToDate.message) : NOT_REPORTED;
  },
  detail: ({ name, namespace, generators, template, strategy, steps, progress, conditions }, inventory) => ({
    generators,
    template,
    strategy,
    steps: steps.map((step, index) => ({
      step: index + 1,
      ...step,
      applications: progress.filter((entry) => entry.step === String(index + 1)).map((entry) => entry.application),
    })),
    applicationStatus: progress,
    applications: applicationsOf(name, namespace, inventory),
    conditions,
  }),
});

function applicationsOf(set: string, namespace: string | undefined, inventory: Inventory) {
  const found = [];
  for (const app of inNamespace(argoApplication, namespace, inventory)) {
    if (app.owner?.kind === "ApplicationSet" && app.owner.name === set)
      found.push({ name: app.name, health: healthOf(argoApplication, app).health, sync: app.sync.status });
  }
  return found;
}

/** A generator is an object whose one key, beside an optional `selector`, is its type. */
function generatorOf(wire: Record<string, unknown>): Generator {
  const [type = "unknown", value] =
    Object.entries(wire).find(([key, item]) => key !== "selector" && isObject(item)) ?? [];
  const { elements, generators, ...settings } = GeneratorSettings.safeParse(value).data ?? {};
  return { type, ...settings, elements: elements?.length, generators: generators?.map(generatorOf) };
}
