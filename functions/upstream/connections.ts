import pLimit from "p-limit";
import { CONNECTIONS } from "../../shared/status/checks.ts";

/**
 * Cloudflare lets an object wait on six requests, and silently queues the rest. A request queued there would use up its
 * time limit without having been sent, so requests queue here and start their deadline once they have a connection.
 */
export class Connections {
  private readonly limit = pLimit(CONNECTIONS);

  /** Runs once a connection is free. `release` frees it early: Cloudflare stops counting when the headers arrive. */
  async use<T>(run: (release: () => void) => Promise<T>): Promise<T> {
    const release = await new Promise<() => void>((grant) => {
      void this.limit(() => new Promise<void>((free) => grant(free)));
    });
    return run(release).finally(release);
  }
}
