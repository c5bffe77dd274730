// `npm run build:kubernetes-schema` runs this, with etcd and kube-apiserver on PATH.
import { writeFileSync } from "node:fs";
import { startControlPlane } from "../support/control-plane.ts";
import { deriveSchema } from "../support/kubernetes-schema.ts";

const plane = await startControlPlane();
try {
  const schema = await deriveSchema(plane);
  writeFileSync("shared/planning/manifest/kubernetes-schema.json", `${JSON.stringify(schema, null, 2)}\n`);
} finally {
  await plane.stop();
}
