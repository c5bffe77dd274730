import { DomainError } from "../../shared/lib/errors.ts";
import { MINUTE } from "../../shared/lib/time.ts";

const MOST_ADDRESSES = 10_000;

/** Counts distinct wrong guesses by address, a minute at a time. It is one isolate's memory: a brake, not a wall. */
export class Guesses {
  private readonly byAddress = new Map<string, Set<string>>();
  private forgetAt = 0;

  constructor(private readonly most: number) {}

  /** Refuses even a right guess, or the limit would stop no one. */
  check(address: string, now: number): void {
    if (now >= this.forgetAt) {
      this.byAddress.clear();
      this.forgetAt = now + MINUTE;
    }
    if ((this.byAddress.get(address)?.size ?? 0) >= this.most) {
      throw new DomainError("too_many_attempts", "Too many wrong tokens came from this address. Wait a minute.");
    }
  }

  add(address: string, guess: string): void {
    const guesses = this.byAddress.get(address) ?? new Set();
    if (guesses.size > 0 || this.byAddress.size < MOST_ADDRESSES) this.byAddress.set(address, guesses.add(guess));
  }
}
