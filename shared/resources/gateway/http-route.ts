import * as z from "zod";
import { Conditions, findCondition } from "../../kubernetes/conditions.ts";
import { Metadata } from "../../kubernetes/object.ts";
import { healthy } from "../health.ts";
import { defineKind } from "../kind.ts";
import { NOT_REPORTED, NOT_SEEN } from "../verdicts.ts";
import { count, flag, optionalObject, optionalText, rows, texts } from "../wire.ts";
import { GATEWAY_API, isCurrent, objection } from "./acceptance.ts";

const ParentRef = z.object({
  kind: optionalText,
  namespace: optionalText,
  name: optionalText,
  sectionName: optionalText,
  port: count,
});
type ParentRef = z.infer<typeof ParentRef>;

// The value of a header or a query parameter may be a credential, so only its name is read.
const Named = rows({ name: optionalText, type: optionalText });
const HeaderChanges = optionalObject({ set: Named, add: Named, remove: texts });
const PathChange = optionalObject({
  type: optionalText,
  replaceFullPath: optionalText,
  replacePrefixMatch: optionalText,
});

const Rule = z.object({
  name: optionalText,
  matches: rows({
    path: optionalObject({ type: optionalText, value: optionalText }),
    method: optionalText,
    headers: Named,
    queryParams: Named,
  }),
  filters: rows({
    type: optionalText,
    requestHeaderModifier: HeaderChanges,
    responseHeaderModifier: HeaderChanges,
    requestRedirect: optionalObject({
      scheme: optionalText,
      hostname: optionalText,
      port: count,
      path: PathChange,
      statusCode: count,
    }),
    urlRewrite: optionalObject({ hostname: optionalText, path: PathChange }),
  }),
  backendRefs: rows({ kind: optionalText, namespace: optionalText, name: optionalText, port: count, weight: count }),
});

export const HttpRouteDetail = z
  .object({
    hostnames: z.array(z.string()),
    parents: z.array(
      ParentRef.extend({ accepted: flag.describe("Absent until its controller answers."), conditions: Conditions }),
    ),
    rules: z.array(Rule),
  })
  .meta({ id: "HttpRouteDetail" });
export type HttpRouteDetail = z.infer<typeof HttpRouteDetail>;

export const httpRoute = defineKind({
  ...GATEWAY_API,
  kind: "HTTPRoute",
  plural: "httproutes",
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      hostnames: texts,
      parentRefs: z.array(ParentRef).optional(),
      rules: z.array(Rule).optional(),
    }),
    status: optionalObject({ parents: rows({ parentRef: ParentRef.optional(), conditions: Conditions }) }),
  }),
  reduce({ metadata, spec = {}, status = {} }) {
    const resolve = ({ kind = "Gateway", namespace = metadata.namespace, ...rest }: ParentRef = {}) => ({
      kind,
      namespace,
      ...rest,
    });
    return {
      hostnames: spec.hostnames ?? [],
      parents: (spec.parentRefs ?? []).map(resolve),
      rules: spec.rules ?? [],
      answers: (status.parents ?? []).map(({ parentRef, conditions = [] }) => ({
        parent: resolve(parentRef),
        conditions,
      })),
    };
  },
  health({ answers, generation }) {
    const given = answers.filter(({ conditions }) => conditions.length > 0);
    // A controller may leave a stale status entry behind when the route moves to another parent.
    const current = given.filter(({ conditions }) => isCurrent(conditions, generation));
    if (current.length === 0) return given.length === 0 ? NOT_REPORTED : NOT_SEEN;
    const objections = current.map(({ parent, conditions }) => objection(conditions, `${parent.kind} ${parent.name}`));
    return objections.find(Boolean) ?? healthy();
  },
  detail: ({ hostnames, parents, rules, answers, generation }): HttpRouteDetail => ({
    hostnames,
    parents: parents.map((parent) => {
      const { conditions } =
        answers.find((answer) => keyOf(answer.parent) === keyOf(parent) && isCurrent(answer.conditions, generation)) ??
        {};
      const status = findCondition(conditions, "Accepted")?.status ?? "Unknown";
      return { ...parent, accepted: status === "Unknown" ? undefined : status === "True", conditions };
    }),
    rules,
  }),
});

const keyOf = ({ kind, namespace, name, sectionName, port }: ParentRef) =>
  [kind, namespace, name, sectionName, port].join();
