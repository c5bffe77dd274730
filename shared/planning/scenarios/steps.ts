import * as z from "zod";
import { configFaults, wording } from "../../config/faults.ts";
import { Flag, oneOrMore, section, TextMap, text } from "../../config/values.ts";
import type { Labels } from "../../kubernetes/selectors.ts";
import { isDefined, isObject } from "../../lib/collections.ts";
import { DomainError, invalidRequest, isDomainError } from "../../lib/errors.ts";
import { readYaml, type YamlDocument, YamlError } from "../../lib/yaml.ts";
import { readWorkloads } from "../manifest/manifest.ts";
import type { Template } from "../manifest/template.ts";

const MAX_STEPS = 50;
const MAX_ADDED_WORKLOADS = 1000;
const LABEL_PAIRS = /^\s*[\w./-]+\s*=\s*[\w.-]*\s*(,\s*[\w./-]+\s*=\s*[\w.-]*\s*)*$/;

/** `app=web,tier=front`, as kubectl takes it, stands for a mapping. */
const asMapping = (value: unknown) =>
  typeof value === "string" && LABEL_PAIRS.test(value)
    ? Object.fromEntries(value.split(",").map((pair) => pair.split("=").map((part) => part.trim())))
    : value;

const Factor = z.preprocess(
  (value) =>
    typeof value === "string" && /^\s*-?\d*\.?\d+(e[-+]?\d+)?\s*x?\s*$/i.test(value) ? Number.parseFloat(value) : value,
  z
    .number({
      error: ({ code, input }) => (code === "invalid_type" && input ? "must be a number, like 1.5." : undefined),
    })
    .min(1)
    .max(1000),
);

const name = text(253).optional();

/** An empty key is refused rather than unset, because a filter that was left empty would select everything. */
const filled = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value, context) => {
    const empty = Object.entries(isObject(value) ? value : {}).filter(([, given]) => given === null);
    for (const [key] of empty)
      context.addIssue({ code: "custom", path: [key], message: "is empty. Fill it in or remove it." });
    return value;
  }, schema);

const hasOneKey = (value: object) => Object.values(value).filter(isDefined).length === 1;

const ScaleStep = filled(
  section({
    factor: Factor.describe("Multiplies the replicas, rounding up."),
    namespace: name.describe("Without it, every namespace but kube-system."),
    name: name.describe("NAME or KIND/NAME."),
    selector: z.preprocess(asMapping, TextMap).optional().describe("Labels of the workload, or of its pods."),
  }),
);
export type ScaleStep = z.infer<typeof ScaleStep>;

const AddStep = section({
  manifest: z
    .string({
      error: ({ input }) => (input ? 'must be text. Write "manifest: |", and indent the YAML below.' : undefined),
    })
    .describe("Every workload in it is added to each cluster."),
  namespace: name.describe("For workloads that name none. Otherwise `default`."),
  validate: Flag.optional().describe("With `false`, a field that is not in the Kubernetes schema is only a warning."),
});

const LoseStep = section({ cluster: name, zone: name, node: name }).refine(
  hasOneKey,
  "must name one cluster, zone or node. To lose more, add a step for each.",
);

const Step = filled(
  section({ scale: ScaleStep.optional(), add: AddStep.optional(), lose: LoseStep.optional() }),
).refine(hasOneKey, 'must be one of scale, add and lose. Start each step with "- ".');

export const ScenarioInput = filled(
  section({
    clusters: z
      .preprocess(asMapping, z.union([TextMap, oneOrMore(text(253), 1000)]))
      .optional()
      .describe("Labels or names. Without it, every cluster that is read directly."),
    steps: z.array(Step).min(1).max(MAX_STEPS).describe("They are applied together, so their order does not matter."),
  }),
);

/** A scenario's steps, by what they do. `step` is the position of the step, for messages. */
export interface Scenario {
  clusters?: Labels | string[];
  scale: (ScaleStep & { step: number })[];
  add: Template[];
  lose: (z.infer<typeof LoseStep> & { step: number })[];
  warnings: string[];
}

export function readScenario(source: string | Uint8Array): Scenario {
  const document = onlyDocumentIn(source);
  const { data, error } = ScenarioInput.safeParse(document.value, { error: wording });
  if (error) {
    const faults = configFaults(error.issues).map(
      ({ path, message }) => `Line ${document.positionOf(path).line}: ${z.core.toDotPath(path)} ${message}`,
    );
    throw invalidRequest(faults.slice(0, 5).join(" "));
  }
  const scenario: Scenario = { clusters: data.clusters, scale: [], add: [], lose: [], warnings: [] };
  for (const [step, { scale, add, lose }] of data.steps.entries()) {
    if (scale) scenario.scale.push({ ...scale, step });
    if (lose) scenario.lose.push({ ...lose, step });
    if (add) addWorkloads(scenario, add, `In steps[${step}].add.manifest: `);
  }
  return scenario;
}

function onlyDocumentIn(source: string | Uint8Array): YamlDocument {
  try {
    // Every scalar stays text, so that a label such as `1.10` is kept as it is written.
    const [document, second] = readYaml(source, { unquoted: (text) => text, maxTokens: 50_000, maxValues: 50_000 });
    if (!document || !isObject(document.value)) {
      throw invalidRequest("Send a scenario as YAML or JSON, like steps: [{ scale: { factor: 2 } }].");
    }
    if ("kind" in document.value) {
      throw invalidRequest('This is a manifest. Put it in a step, under "add:" and "manifest: |", or ask for a fit.');
    }
    if (second) {
      throw invalidRequest(`Line ${second.start.line}: A scenario is one document. In a manifest, indent the --- too.`);
    }
    const [ambiguity] = document.ambiguities;
    if (ambiguity) throw invalidRequest(`Line ${ambiguity.line}: ${ambiguity.message}`);
    return document;
  } catch (error) {
    if (error instanceof YamlError)
      throw new DomainError(error.tooLarge ? "too_large" : "invalid_request", error.message);
    throw error;
  }
}

function addWorkloads(
  scenario: Scenario,
  { manifest, namespace, validate }: z.infer<typeof AddStep>,
  where: string,
): void {
  try {
    const { templates, refusals, warnings } = readWorkloads(manifest, {
      namespace,
      validate: validate === false ? "false" : undefined,
    });
    if (refusals.length > 0) {
      throw new DomainError("invalid_manifest", `Kubernetes would refuse it. ${refusals.slice(0, 5).join(" ")}`);
    }
    if (scenario.add.push(...templates) > MAX_ADDED_WORKLOADS) {
      throw new DomainError("invalid_manifest", `A scenario may add at most ${MAX_ADDED_WORKLOADS} workloads.`);
    }
    scenario.warnings.push(...warnings.map((warning) => where + warning));
  } catch (error) {
    throw isDomainError(error)
      ? new DomainError(error.code, where + error.message.replace("validate=false", "validate: false to the step"))
      : error;
  }
}
