import rawConfig from "fleetlamp:config";
import * as z from "zod";
import { version } from "../package.json";
import { type Config, resolveConfig } from "../shared/config/config.ts";
import { digest } from "../shared/lib/hash.ts";

export interface Env {
  ASSETS: Fetcher;
  CACHE: KVNamespace;
  COLLECTOR: DurableObjectNamespace;
  JOURNAL: DurableObjectNamespace;
  PROBER: DurableObjectNamespace;
  SUBSCRIBERS: DurableObjectNamespace;
  /** Under `fleetlamp serve`: makes the connections that a kubeconfig describes. */
  KUBE_BRIDGE?: Fetcher;
}

// Bindings never change during an isolate's life.
let config: Config | undefined;
let fingerprint: string | undefined;

export function configOf(env: Env): Config {
  config ??= resolveConfig(rawConfig, variablesOf(env));
  return config;
}

/** Tells what was made under this release and config from what an earlier one left behind. */
export function fingerprintOf(env: Env): string {
  fingerprint ??= digest([version, configOf(env)]);
  return fingerprint;
}

/** A Worker has few secret slots, so `deploy` packs what overflows into one JSON text, cut across numbered secrets. */
export function variablesOf(env: Env): (name: string) => string | undefined {
  const own = new Map(Object.entries(env).filter((entry): entry is [string, string] => typeof entry[1] === "string"));
  let json = "";
  // Cloudflare keeps the secrets of earlier deploys, so their number is given and not guessed.
  for (let part = 0; part < Number(own.get("FLEETLAMP_SECRETS_COUNT") ?? 0); part++)
    json += own.get(`FLEETLAMP_SECRETS_${part}`);
  const packed = new Map(Object.entries(z.record(z.string(), z.string()).parse(JSON.parse(json || "{}"))));
  return (name) => packed.get(name) ?? own.get(name);
}
