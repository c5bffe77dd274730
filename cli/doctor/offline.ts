import { holdsSecret, placeholdersIn } from "../../shared/config/placeholders.ts";
import { unique } from "../../shared/lib/collections.ts";
import { plural } from "../../shared/lib/text.ts";
import { requireConfigFile, resolveFile, withStandInSecrets } from "../config-file.ts";
import { type Diagnosis, note, ok } from "./diagnosis.ts";

/** For a pull request's check, which has the file and nothing else. Throws a `UserError` with the file's faults. */
export async function checkFileAlone(flag: string | undefined): Promise<Diagnosis[]> {
  const file = await requireConfigFile(flag);
  const { clusters, components } = resolveFile(file, withStandInSecrets(file));
  const secrets = unique(placeholdersIn(file.value).flatMap(({ name, path }) => (holdsSecret(path) ? [name] : [])));
  return [
    ok(
      "Config",
      `It is valid, with ${plural(clusters.length, "cluster")} and ${plural(components.length, "component")}.`,
    ),
    ...(secrets.length > 0
      ? [note("Secrets", `These were not read, and must be set to run it: ${secrets.join(", ")}.`)]
      : []),
  ];
}
