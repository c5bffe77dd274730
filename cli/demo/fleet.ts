import { resolveConfig } from "../../shared/config/config.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { type Address, connect } from "./instance.ts";
import type { DemoInstance, Moment } from "./scene.ts";
import { alerts } from "./scenes/alerts.ts";
import { attention } from "./scenes/attention.ts";
import { capacity } from "./scenes/capacity.ts";
import { checks } from "./scenes/checks.ts";
import { devices } from "./scenes/devices.ts";
import { gitops } from "./scenes/gitops.ts";
import { infrastructure } from "./scenes/infrastructure.ts";
import { landing } from "./scenes/landing.ts";
import { maintenance } from "./scenes/maintenance.ts";
import { planning } from "./scenes/planning.ts";
import { record } from "./scenes/record.ts";
import { resources } from "./scenes/resources.ts";
import { shop } from "./scenes/shop.ts";
import { statuspage } from "./scenes/statuspage.ts";
import { subscribers } from "./scenes/subscribers.ts";
import { buildStage } from "./stage.ts";

/** In order: a scene may build on what the earlier ones added. */
const SCENES = [
  infrastructure,
  shop,
  subscribers,
  alerts,
  checks,
  capacity,
  resources,
  gitops,
  landing,
  attention,
  devices,
  planning,
  record,
  statuspage,
  maintenance,
];

const TICK = 5 * SECOND;

/** Time is counted in ticks, so that no scripted event is skipped when a laptop sleeps. */
function momentOf(ticks: number): Moment {
  const elapsed = ticks * TICK;
  const cue = (at: number, every = Number.POSITIVE_INFINITY) => elapsed >= at && (elapsed - at) % every < TICK;
  return { now: Date.now(), elapsed, cue };
}

/** A simulated fleet on loopback, and the config that reads it. Nothing changes in it until `attach` is called. */
export async function startDemoFleet({
  url,
  onError = (error) => console.warn(`The demo missed a step: ${error}`),
}: {
  url?: string;
  onError?: (error: unknown) => void;
} = {}) {
  const { fleet, variables, connectAgents, stop } = await buildStage(Date.now(), url);
  const scripts = SCENES.map((scene) => scene(fleet));
  const stepClusters = () => {
    for (const cluster of Object.values(fleet.clusters)) cluster.step(Date.now());
  };
  let ticks = 0;
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  async function tick(instance: DemoInstance): Promise<void> {
    const moment = momentOf(ticks++);
    for (const script of scripts) {
      try {
        await script.tick?.(moment, instance);
      } catch (error) {
        if (!closed) onError(error);
      }
    }
    stepClusters();
  }

  function play(instance: DemoInstance): void {
    if (!closed) timer = setTimeout(() => tick(instance).then(() => play(instance)), TICK);
  }

  stepClusters();
  return {
    config: fleet.config,
    variables,
    /** Imports the demo's history into the running Fleetlamp, and starts the scripts. */
    async attach(address: Address): Promise<void> {
      const { resources: custom } = resolveConfig(fleet.config, (name) => variables[name]);
      await connectAgents(
        address.url,
        custom.map(({ group }) => group),
      );
      const instance = connect(address);
      const past = scripts.flatMap((script) => script.past?.(Date.now()) ?? []);
      if (past.length > 0) await instance.restore(past);
      for (const script of scripts) await script.start?.(instance);
      await tick(instance);
      play(instance);
    },
    /** Plays the next five seconds at once. */
    tick,
    async close(): Promise<void> {
      closed = true;
      clearTimeout(timer);
      await stop();
    },
  };
}
