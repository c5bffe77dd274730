import type { Manifest } from "../../kubernetes/manifest.ts";
import { type Meta, ownerMetadata } from "../../objects.ts";

/** A builder of one kind's manifests in the shop's namespace. */
export const inShop =
  (apiVersion: string, kind: string) =>
  (name: string, spec: object, status?: object, meta?: Meta): Manifest => ({
    apiVersion,
    kind,
    metadata: ownerMetadata(kind, name, { namespace: "shop", ...meta }),
    spec,
    status,
  });
