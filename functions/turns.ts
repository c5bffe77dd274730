import { SECOND } from "../shared/lib/time.ts";

const POLL = 25;
/** A turn that is not renewed for this long has lapsed: its holder waits for a slow server, or was reset. */
const LEASE = 15 * SECOND;

export interface Turn {
  renew(): void;
  end(): void;
}

/**
 * Lets only a few Durable Objects of an isolate do something at once, in the order in which they asked. Those that wait
 * poll, because a promise of one object must not be settled by another, which may be reset before it does so.
 */
export class Turns {
  private queue: { seenAt: number }[] = [];

  constructor(private readonly most: number) {}

  /** A turn if one is free at once. */
  tryTake(): Turn | undefined {
    const { isUp, ...turn } = this.join();
    if (isUp()) return turn;
    turn.end();
    return undefined;
  }

  async take(): Promise<Turn> {
    const { isUp, ...turn } = this.join();
    while (!isUp()) await scheduler.wait(POLL);
    return turn;
  }

  private join() {
    const place = { seenAt: Date.now() };
    this.queue.push(place);
    const renew = () => {
      place.seenAt = Date.now();
    };
    return {
      renew,
      end: () => {
        this.queue = this.queue.filter((other) => other !== place && Date.now() - other.seenAt < 60 * LEASE);
      },
      isUp: () => {
        renew();
        const ahead = this.queue.slice(0, Math.max(0, this.queue.indexOf(place)));
        return ahead.filter(({ seenAt }) => Math.abs(place.seenAt - seenAt) < LEASE).length < this.most;
      },
    };
  }
}
