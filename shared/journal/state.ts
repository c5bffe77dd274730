import type { AttentionSources } from "../attention/fleet.ts";
import type { FleetAttention } from "../attention/model.ts";
import type { AttentionMemory } from "../attention/tracking.ts";
import type { Config } from "../config/config.ts";
import type { EvaluatedComponent } from "../incidents/evaluate.ts";
import type { StoredIncident } from "../incidents/incidents.ts";
import type { StoredWindow } from "../incidents/maintenance.ts";
import type { Occurrence, StoredOccurrence } from "../incidents/occurrences.ts";
import type { Announcement } from "../notifications/notice.ts";
import type { ComponentState } from "../status/component-state.ts";
import type { Override } from "../status/model.ts";
import type { StatusSpan } from "../status/uptime.ts";
import type { HistoryCache } from "./history.ts";

/**
 * What rules remember between steps, so that they say each thing once. It is stored as JSON whenever it changes.
 * Every field is optional, because what an earlier release stored lacks the fields added since.
 */
export interface JournalMemory {
  /** The clusters that operators have been told are unobserved. */
  unobserved?: string[];
  attention?: AttentionMemory;
  /** The share of each error budget, a half or all, that operators have been told is spent. */
  budgets?: { component: string; month: string; share: number }[];
}

/** What the Journal has stored when a step begins. */
export interface JournalState extends AttentionSources {
  config: Config;
  components: ReadonlyMap<string, ComponentState>;
  incidents: ReadonlyMap<string, StoredIncident>;
  windows: readonly StoredWindow[];
  /** Those that `splitSettled` calls settled may be left out. */
  occurrences: ReadonlyMap<string, StoredOccurrence>;
  overrides: ReadonlyMap<string, Override>;
  memory: JournalMemory;
  /** A component's finished spans of history, which may overlap. It is a new array whenever they change. */
  spansOf(component: string): readonly StatusSpan[];
  historyCache?: HistoryCache;
}

/** The status of everything at one moment. */
export interface Evaluation {
  now: number;
  components: EvaluatedComponent[];
  /** Those of the state, and those to come. */
  maintenance: Occurrence[];
  /** The spans of history that have just ended, by component. */
  history: ReadonlyMap<string, readonly StatusSpan[]>;
}

/** An evaluation, and what is to be stored and sent because of it. */
export interface Step extends Evaluation {
  /** The incidents that were opened or changed. */
  incidents: StoredIncident[];
  /** The occurrences of maintenance that started, ended or changed. */
  occurrences: StoredOccurrence[];
  attention: FleetAttention;
  messages: Announcement[];
  memory: JournalMemory;
  /** When the next step is due if nothing new is observed. */
  nextChange: number;
}

/** What a step shows, for a reader that stores and sends nothing. */
export type Preview = Omit<Step, "messages" | "memory">;
