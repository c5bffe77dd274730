import * as z from "zod";
import type { ConfigPath, Fault } from "../faults.ts";
import { componentsCalled, componentsOf } from "../resolve.ts";
import type { ConfigFile } from "../schema.ts";
import { suggest } from "../suggest.ts";

/** Names that must be unique, and names that must refer to something. */
export function* checkNames(file: ConfigFile): Generator<Fault> {
  for (const list of ["clusters", "tokens", "webhooks"] as const) {
    const names = file[list].map(({ name }, index) => ({ value: name, path: [list, index, "name"] }));
    yield* repeats(names, (first) => `is also the name of ${first}. Rename one of them.`);
  }
  const secrets = file.tokens.map(({ secret }, index) => ({ value: secret, path: ["tokens", index, "secret"] }));
  yield* repeats(secrets, (first) => `is also the secret of ${first}. Give each token its own.`);
  yield* checkAgentSecrets(file);

  const aliases = file.clusters.flatMap(({ aliases }, index) =>
    [...new Set(aliases)].map((value) => ({ value, path: ["clusters", index, "aliases", aliases.indexOf(value)] })),
  );
  yield* repeats(aliases, (first) => `is also an alias of ${first}. A destination can mean only one cluster.`);

  const ids = componentsOf(file).map(({ id, path }) => ({ value: id, path }));
  for (const { value, path } of ids) {
    if (value === "") yield { path, message: "has no letter or digit to make an id from. Add an id." };
  }
  yield* repeats(ids, (first) => `gives the same id as ${first}. Rename one of them, or give it an id of its own.`);
  for (const [index, { components }] of file.maintenance.entries()) {
    yield* checkComponentNames(components, ["maintenance", index, "components"], file);
  }
}

/** An agent's secret is stored in its cluster, so whoever runs that cluster must gain nothing else by it. */
function* checkAgentSecrets({ clusters, tokens, webhooks }: ConfigFile): Generator<Fault> {
  const owners = new Map<string, string>();
  for (const [list, entries] of Object.entries({ tokens, webhooks }))
    for (const [index, { secret }] of entries.entries()) owners.set(secret, `${list}[${index}]`);
  for (const [index, { agent }] of clusters.entries()) {
    if (agent === undefined) continue;
    const owner = owners.get(agent);
    if (!owner) owners.set(agent, `clusters[${index}]`);
    else yield { path: ["clusters", index, "agent"], message: `is also the secret of ${owner}. Give each its own.` };
  }
}

function* repeats(
  entries: { value: string; path: ConfigPath }[],
  message: (first: string) => string,
): Generator<Fault> {
  const seen = new Map<string, ConfigPath>();
  for (const { value, path } of entries) {
    const first = seen.get(value);
    if (first) yield { path, message: message(z.core.toDotPath(first.slice(0, 2))) };
    else seen.set(value, path);
  }
}

/** Each name must stand for exactly one component. */
export function* checkComponentNames(names: readonly string[], at: ConfigPath, file: ConfigFile): Generator<Fault> {
  const known = componentsOf(file);
  const ids = known.map(({ id }) => id);
  const othersMayAppear = Boolean(file.discovery || file.paralus?.publish);
  for (const [index, name] of names.entries()) {
    const path = [...at, index];
    const found = componentsCalled(name, known).map(({ id }) => id);
    if (found.length > 1) yield { path, message: `names several components. Use one of: ${found.join(", ")}.` };
    if (found.length === 0 && !othersMayAppear) yield { path, message: `is not a component. ${suggest(name, ids)}` };
  }
}

export function* checkClusterName(name: string | undefined, path: ConfigPath, file: ConfigFile): Generator<Fault> {
  const names = file.clusters.map((cluster) => cluster.name);
  if (name !== undefined && !names.includes(name)) {
    yield { path, message: `is not one of the clusters. ${suggest(name, names)}` };
  }
}
