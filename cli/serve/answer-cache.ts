import type { IncomingHttpHeaders } from "node:http";
import { SECOND } from "../../shared/lib/time.ts";
import { FRESH_UNTIL_HEADER } from "../../shared/public/freshness.ts";

/** A successful answer, whole and ready to send. */
export interface CachedAnswer {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** A request as the runtime will see it. */
interface Question {
  /** With its scheme and host. */
  url: string;
  headers: IncomingHttpHeaders;
}

const MOST_BYTES = 8 * 1024 * 1024;
/** Counted for each answer beside its body and key, so that small answers to many URLs are bounded too. */
const OVERHEAD = 2048;

/**
 * Keeps anonymous visitors' answers for up to a second. The Worker decides what may be kept: it must mark the answer
 * public, and say until when it would give the same one itself.
 */
export class AnswerCache {
  /** By URL, the request headers that its answers vary with. */
  private readonly varying = new Map<string, string[]>();
  private readonly answers = new Map<string, CachedAnswer & { from: number; until: number }>();
  private bytes = 0;
  private generation = 0;

  get(question: Question, now: number): CachedAnswer | undefined {
    const names = this.varying.get(question.url);
    const kept = names && this.answers.get(keyOf(question, names));
    return kept && kept.from <= now && now < kept.until ? kept : undefined;
  }

  /** Call it before asking the runtime. An answer that was asked for before the last `clear` is not kept. */
  keeperFor(question: Question): (answer: CachedAnswer, now: number) => void {
    const { generation } = this;
    return (answer, now) => {
      const names = listIn(answer.headers.vary);
      const until = Math.min(Number(answer.headers[FRESH_UNTIL_HEADER]), now + SECOND);
      if (generation !== this.generation || !(until > now) || !isForEveryone(answer) || names.includes("*")) return;

      const key = keyOf(question, names);
      const size = answer.body.length + key.length + OVERHEAD;
      if (size > MOST_BYTES) return;
      // Nothing is kept for long, so emptying it all costs at most one more request for each URL.
      if (this.bytes + size > MOST_BYTES) this.empty();
      this.bytes += size;
      this.varying.set(question.url, names);
      this.answers.set(key, { ...answer, from: now, until });
    };
  }

  clear(): void {
    this.generation++;
    this.empty();
  }

  private empty(): void {
    this.varying.clear();
    this.answers.clear();
    this.bytes = 0;
  }
}

const keyOf = ({ url, headers }: Question, names: string[]) =>
  names.reduce((key, name) => `${key}\n${name}:${headers[name] ?? ""}`, url);

const listIn = (header = ""): string[] => header.toLowerCase().match(/[^\s,]+/g) ?? [];

function isForEveryone({ headers }: CachedAnswer): boolean {
  const directives = listIn(headers["cache-control"]);
  const isRestricted = directives.some((directive) => /^(private|no-store|no-cache)/.test(directive));
  return directives.includes("public") && !isRestricted && !headers["set-cookie"];
}
