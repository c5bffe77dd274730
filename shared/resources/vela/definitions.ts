import * as z from "zod";
import { Conditions } from "../../kubernetes/conditions.ts";
import { Metadata } from "../../kubernetes/object.ts";
import { degraded, healthy } from "../health.ts";
import { defineKind } from "../kind.ts";
import { explain } from "../verdicts.ts";
import { flag, optionalObject, optionalText, texts } from "../wire.ts";
import { VELA_API } from "./spec.ts";

/** A template is code, and may hold defaults for anything, so only its language is kept. */
const WireDefinition = z.object({
  metadata: Metadata,
  spec: optionalObject({
    schematic: z.record(z.string(), z.unknown()).optional(),
    workload: optionalObject({
      type: optionalText,
      definition: optionalObject({ apiVersion: optionalText, kind: optionalText }),
    }),
    appliesToWorkloads: texts,
    conflictsWith: texts,
    podDisruptive: flag,
  }),
  status: optionalObject({ configMapRef: optionalText, conditions: Conditions }),
});

const definition = (kind: string, plural: string) =>
  defineKind({
    ...VELA_API,
    kind,
    plural,
    schema: WireDefinition,
    reduce: ({ metadata, spec, status }) => ({
      definition: {
        description: metadata.annotations?.["definition.oam.dev/description"],
        ...spec,
        schematic: Object.keys(spec?.schematic ?? {})[0],
        ...status,
      },
    }),
    health({ definition: { conditions } }) {
      const failure = conditions?.find(({ status }) => status === "False");
      return failure ? degraded(explain(failure)) : healthy();
    },
    detail: (record) => record.definition,
  });

export const VELA_DEFINITIONS = [
  definition("ComponentDefinition", "componentdefinitions"),
  definition("TraitDefinition", "traitdefinitions"),
];
