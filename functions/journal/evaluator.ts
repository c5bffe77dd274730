import type { AttentionSources } from "../../shared/attention/fleet.ts";
import { advance, preview } from "../../shared/journal/advance.ts";
import { componentHistories, type HistoryCache } from "../../shared/journal/history.ts";
import { openProblems } from "../../shared/journal/problems.ts";
import type { JournalMemory, JournalState, Preview, Step } from "../../shared/journal/state.ts";
import { unique } from "../../shared/lib/collections.ts";
import { invalidRequest } from "../../shared/lib/errors.ts";
import { DAY, SECOND } from "../../shared/lib/time.ts";
import { answersTo } from "../../shared/status/components.ts";
import type { Observations } from "../../shared/status/observations.ts";
import type { FleetSnapshot } from "../../shared/status/targets.ts";
import type { StatusSpan } from "../../shared/status/uptime.ts";
import { getLong, putLong } from "../long-values.ts";
import type { Heartbeats } from "./checks/heartbeats.ts";
import type { Probing } from "./checks/probing.ts";
import type { ResponseTimes } from "./checks/response-times.ts";
import type { Roster } from "./clusters/roster.ts";
import type { JournalContext } from "./context.ts";
import type { IncidentStore } from "./incidents/store.ts";
import type { WindowStore } from "./incidents/window-store.ts";
import type { Outbox } from "./notifications/outbox.ts";
import { readInSlices, type SlicedWork } from "./slices.ts";
import type { StatusHistory } from "./status/history.ts";

const SPANS_A_SLICE = 3000;

export interface Sources {
  roster: Roster;
  probing: Probing;
  heartbeats: Heartbeats;
  responseTimes: ResponseTimes;
  history: StatusHistory;
  store: IncidentStore;
  windows: WindowStore;
  outbox: Outbox;
}

/** Runs the Journal's step on what is stored. `commit` stores the result, and every other method only reads. */
export class Evaluator {
  private last: Preview | undefined;
  private readonly historyCache: HistoryCache = new Map();
  private warming: { of: string; done: Promise<void> } | undefined;

  constructor(
    private readonly context: JournalContext,
    private readonly sources: Sources,
    /** A function, because the parts that it reads are built after this one. */
    private readonly attentionSources: () => AttentionSources,
  ) {}

  forget(): void {
    this.last = undefined;
  }

  /** What a step would show now. */
  current(now: number): Preview {
    if (!this.last || now - this.last.now >= SECOND || now >= this.last.nextChange)
      this.last = preview(this.state(now), this.observations(), now);
    return this.last;
  }

  /** Takes a step, and stores its history, incidents and messages in one transaction. */
  commit(now: number): Step {
    const { history, store, outbox } = this.sources;
    const state = this.state(now);
    const step = advance(state, this.observations(), now);
    this.context.transaction(() => {
      history.save(step);
      for (const incident of step.incidents) store.incidents.put(incident.id, incident);
      for (const message of step.messages) outbox.enqueue(message, now);
      this.sources.windows.record(step.occurrences);
      this.sources.windows.saveFirstSeen(now);
      for (const [event, keys] of openProblems(store.incidents.values(), step.memory))
        outbox.closeProblems(event, keys, now);
      this.remember(step.memory, state.memory);
    });
    this.last = step;
    return step;
  }

  fleet(now: number): FleetSnapshot {
    const { config } = this.context;
    return { ...this.observations(), config, now, staleAfter: config.staleAfter };
  }

  /** Use the result at once: it does not see later changes to incidents. */
  histories(evaluation: Parameters<typeof componentHistories>[1]): (id: string) => StatusSpan[] {
    const { history, store } = this.sources;
    const stored = { config: this.context.config, incidents: store.incidents.all(), historyCache: this.historyCache };
    return componentHistories({ ...stored, spansOf: (id) => history.spansOf(id) }, evaluation);
  }

  /**
   * A restart, an import, an export, pruning and midnight each void every component's history. This works them out
   * again in slices, so that the next step need not do it all at once.
   */
  warmUp(): Promise<void> {
    const of = [this.context.generation(), this.sources.history.rewrites, Math.floor(Date.now() / DAY)].join();
    if (this.warming?.of !== of) {
      // The step that follows reads whatever is still missing, and reports the error if that fails too.
      this.warming = { of, done: readInSlices(this.readHistories()).catch(() => undefined) };
    }
    return this.warming.done;
  }

  private *readHistories(): SlicedWork {
    const { history } = this.sources;
    const components = [...history.componentStates()].map(([id, state]) => ({ id, state }));
    const moment = { components, history: new Map(), now: Date.now() };
    const ids = unique([...this.context.config.components, ...components].map(({ id }) => id));
    while (ids.length > 0) {
      const historyOf = this.histories(moment);
      let spans = 0;
      for (let id = ids.pop(); id !== undefined; id = spans < SPANS_A_SLICE ? ids.pop() : undefined)
        spans += historyOf(id).length;
      if (ids.length > 0) yield;
    }
  }

  /** People may write a component's name for its id. `known` are ids that stay valid though their component is gone. */
  componentIds(wanted: readonly string[], now: number, known: readonly string[] = []): string[] {
    const { components } = this.current(now);
    const ids = wanted.map((text) => {
      const found = components.find(({ id }) => id === text) ?? components.find((each) => answersTo(each, text));
      if (found || known.includes(text)) return found?.id ?? text;
      throw invalidRequest(`components: there is no component "${text}". GET /api/components lists them.`);
    });
    return [...new Set(ids)];
  }

  private observations(): Observations {
    const { roster, probing, heartbeats, store } = this.sources;
    return {
      reports: roster.reports(),
      checks: probing.results,
      heartbeats: heartbeats.all(),
      paralus: probing.paralus(),
      alerts: store.alerts.values(),
    };
  }

  private state(now: number): JournalState {
    const { config, kv } = this.context;
    const { history, store } = this.sources;
    return {
      config,
      ...this.attentionSources(),
      components: history.componentStates(),
      incidents: store.incidents.all(),
      windows: this.sources.windows.all(now),
      occurrences: this.sources.windows.split(now).current,
      overrides: store.overrides.all(),
      // Format 1 kept its one memory under a key of its own.
      memory: getLong<JournalMemory>(kv, "memory") ?? { unobserved: kv.get<string[]>("unobserved") ?? [] },
      spansOf: (id) => history.spansOf(id),
      historyCache: this.historyCache,
    };
  }

  private remember(memory: JournalMemory, before: JournalMemory): void {
    if (JSON.stringify(memory) !== JSON.stringify(before)) putLong(this.context.kv, "memory", memory);
  }
}
