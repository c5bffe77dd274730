import { DomainError } from "../../shared/lib/errors.ts";
import { MINUTE } from "../../shared/lib/time.ts";

const MOST_ADDRESSES = 10_000;

/** Limits distinct wrong tokens per address and minute. Each isolate counts alone, so this slows guessing and no more. */
export class GuessLimiter {
  private readonly byAddress = new Map<string, Set<string>>();
  private resetAt = 0;

  constructor(private readonly limit: number) {}

  isBlocked(address: string, now: number): boolean {
    if (now >= this.resetAt) {
      this.byAddress.clear();
      this.resetAt = now + MINUTE;
    }
    return (this.byAddress.get(address)?.size ?? 0) >= this.limit;
  }

  /** Call it before looking at the token. If a right guess still got through, the limit would stop no one. */
  check(address: string, now: number): void {
    if (!this.isBlocked(address, now)) return;
    throw new DomainError("too_many_attempts", "Too many wrong tokens came from this address. Wait a minute.");
  }

  add(address: string, guess: string): void {
    const guesses = this.byAddress.get(address) ?? new Set();
    if (guesses.size > 0 || this.byAddress.size < MOST_ADDRESSES) this.byAddress.set(address, guesses.add(guess));
  }
}
