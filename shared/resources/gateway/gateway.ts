import * as z from "zod";
import { Condition, Conditions, findCondition } from "../../kubernetes/conditions.ts";
import { Metadata, ResourceRef } from "../../kubernetes/object.ts";
import { Health, healthy } from "../health.ts";
import { defineKind, healthOf, refOf } from "../kind.ts";
import { isOutdated, NOT_REPORTED, NOT_SEEN } from "../verdicts.ts";
import { count, optionalObject, optionalText, rows } from "../wire.ts";
import { GATEWAY_API, isCurrent, objection } from "./acceptance.ts";
import { httpRoute } from "./http-route.ts";

const ObjectRef = z.object({ group: optionalText, kind: optionalText, namespace: optionalText, name: optionalText });

export const gatewayClass = defineKind({
  ...GATEWAY_API,
  kind: "GatewayClass",
  plural: "gatewayclasses",
  namespaced: false,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ controllerName: optionalText, parametersRef: ObjectRef.optional() }),
    status: optionalObject({ conditions: Conditions }),
  }),
  reduce: ({ spec, status }) => ({ ...spec, conditions: status?.conditions ?? [] }),
  health({ conditions, generation }) {
    const accepted = findCondition(conditions, "Accepted");
    if (!accepted) return NOT_REPORTED;
    if (isOutdated(accepted, generation)) return NOT_SEEN;
    return objection([accepted]) ?? healthy(accepted.message);
  },
  detail: ({ controllerName, parametersRef, conditions }) => ({ controllerName, parametersRef, conditions }),
});

const Listener = z.object({
  name: optionalText,
  hostname: optionalText,
  port: count,
  protocol: optionalText,
  tls: optionalObject({ mode: optionalText, certificateRefs: z.array(ObjectRef).optional() }),
  allowedRoutes: optionalObject({ namespaces: optionalObject({ from: optionalText }) }),
});
const ListenerStatus = z.object({ name: optionalText, attachedRoutes: count, conditions: Conditions });

export const GatewayDetail = z
  .object({
    className: optionalText,
    addresses: z.array(z.object({ type: optionalText, value: optionalText })),
    listeners: z.array(Listener.extend(ListenerStatus.shape)),
    routes: z.array(z.object({ ref: ResourceRef, health: Health, hostnames: z.array(z.string()) })),
    conditions: z.array(Condition),
  })
  .meta({ id: "GatewayDetail" });
export type GatewayDetail = z.infer<typeof GatewayDetail>;

export const gateway = defineKind({
  ...GATEWAY_API,
  kind: "Gateway",
  plural: "gateways",
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ gatewayClassName: optionalText, listeners: z.array(Listener).optional() }),
    status: optionalObject({
      addresses: rows({ type: optionalText, value: optionalText }),
      conditions: Conditions,
      listeners: z.array(ListenerStatus).optional(),
    }),
  }),
  reduce: ({ spec = {}, status = {} }) => ({
    className: spec.gatewayClassName,
    listeners: spec.listeners ?? [],
    listenerStatuses: status.listeners ?? [],
    addresses: status.addresses ?? [],
    conditions: status.conditions ?? [],
  }),
  health({ conditions, listenerStatuses, generation }) {
    if (conditions.length === 0 && listenerStatuses.length === 0) return NOT_REPORTED;
    const reports = [{ name: undefined, conditions }, ...listenerStatuses];
    if (!reports.every((report) => isCurrent(report.conditions, generation))) return NOT_SEEN;
    const objections = reports.map((report) => objection(report.conditions, report.name && `Listener ${report.name}`));
    return objections.find(Boolean) ?? healthy();
  },
  detail: (
    { name, namespace, className, addresses, listeners, listenerStatuses, conditions },
    inventory,
  ): GatewayDetail => ({
    className,
    addresses,
    listeners: listeners.map((listener) => ({
      ...listener,
      ...listenerStatuses.find((status) => status.name === listener.name),
    })),
    routes: inventory
      .list(httpRoute)
      .filter(({ parents }) =>
        parents.some((to) => to.kind === "Gateway" && to.name === name && to.namespace === namespace),
      )
      .map((route) => ({
        ref: refOf(httpRoute, route),
        health: healthOf(httpRoute, route).health,
        hostnames: route.hostnames,
      })),
    conditions,
  }),
});
