import { RpcTarget } from "cloudflare:workers";
import { DomainError } from "../../../shared/lib/errors.ts";
import { DAY, SECOND } from "../../../shared/lib/time.ts";
import type { JournalContext } from "../context.ts";

export const IDEMPOTENCY_SCHEMA = `
  CREATE TABLE idempotency (
    id TEXT PRIMARY KEY, request TEXT NOT NULL, expires INTEGER NOT NULL, result TEXT, answer TEXT
  ) STRICT;
`;

/** One POST that carries an `Idempotency-Key`. */
export interface KeyedRequest {
  /** A hash of the caller, the path and the key. */
  id: string;
  /** A hash of the query and the body, which tells a repeat from another request with the same key. */
  request: string;
}

export interface StoredAnswer {
  status: number;
  type: string;
  body: string;
}

/** How long a repeat waits for a first request whose Worker may have died. */
const LONGEST_WAIT = 30 * SECOND;

/**
 * Remembers the answers to POSTs for a day. The Worker stores an answer after the write, and may die in between. So
 * `once` also stores the write's result in the write's own transaction, and a repeat rebuilds the answer from that.
 */
export class IdempotencyKeys extends RpcTarget {
  /** The requests under way, each with the time until which repeats wait for it. A restart rightly forgets them. */
  private readonly running = new Map<string, number>();

  constructor(
    private readonly context: JournalContext,
    private readonly partNamed: (name: string) => object,
  ) {
    super();
  }

  /** The first answer, if there was one. Otherwise the caller handles the request, and must then call `finish`. */
  async begin(key: KeyedRequest): Promise<StoredAnswer | undefined> {
    while (Date.now() < (this.running.get(key.id) ?? 0)) await scheduler.wait(50);
    const answer = this.stored(key)?.answer;
    if (answer) return JSON.parse(answer);
    this.running.set(key.id, Date.now() + LONGEST_WAIT);
    return undefined;
  }

  /** Calls a synchronous method of one of the Journal's parts, unless this request has done so before. */
  once(key: KeyedRequest, part: string, method: string, args: unknown[]): unknown {
    return this.context.transaction(() => {
      const earlier = this.stored(key)?.result;
      if (earlier) return JSON.parse(earlier);
      const target = this.partNamed(part);
      const result = Reflect.apply(Reflect.get(target, method), target, args);
      this.store(key, JSON.stringify(result ?? null), null);
      return result;
    });
  }

  /** Without an answer, the next request with this key is handled afresh. */
  finish(key: KeyedRequest, answer?: StoredAnswer): void {
    this.running.delete(key.id);
    if (answer) this.store(key, null, JSON.stringify(answer));
  }

  prune(now: number): void {
    this.context.sql.exec("DELETE FROM idempotency WHERE expires <= ?", now);
    for (const [id, until] of this.running) if (until <= now) this.running.delete(id);
  }

  private stored(key: KeyedRequest) {
    const [row] = this.context.sql.exec<{ request: string; result: string | null; answer: string | null }>(
      "SELECT request, result, answer FROM idempotency WHERE id = ? AND expires > ?",
      key.id,
      Date.now(),
    );
    if (!row || row.request === key.request) return row;
    throw new DomainError(
      "idempotency_key_reused",
      "An earlier request with this Idempotency-Key succeeded, and this one differs from it. Nothing more was stored.",
    );
  }

  private store({ id, request }: KeyedRequest, result: string | null, answer: string | null): void {
    const row = [id, request, Date.now() + DAY, result, answer];
    this.context.sql.exec("INSERT OR REPLACE INTO idempotency VALUES (?, ?, ?, ?, ?)", ...row);
  }
}
