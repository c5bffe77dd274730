import { setTimeout as sleep } from "node:timers/promises";

/** Knows which requests are with the runtime, and holds new ones back while it is replaced. */
export class Gate {
  private readonly running = new Set<Promise<void>>();
  private opening: Promise<void> | undefined;

  async pass(request: () => Promise<void>): Promise<void> {
    while (this.opening) await this.opening;
    const running = request();
    this.running.add(running);
    await running.finally(() => this.running.delete(running));
  }

  /** Waits for the requests that are running at this moment, for at most `limit` milliseconds. */
  async drain(limit: number): Promise<void> {
    const done = new AbortController();
    await Promise.race([Promise.allSettled(this.running), sleep(limit, undefined, { signal: done.signal })]);
    done.abort();
  }

  async whileClosed(work: () => Promise<void>): Promise<void> {
    let open = () => {};
    this.opening = new Promise((resolve) => {
      open = resolve;
    });
    try {
      await work();
    } finally {
      this.opening = undefined;
      open();
    }
  }
}
