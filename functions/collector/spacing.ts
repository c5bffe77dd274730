/** This many refreshes may begin together, so a small fleet never waits. */
const BURST = 10;
/** The starts fill this share of the interval, which leaves room for the refreshes that webhooks prompt. */
const SHARE = 0.8;
/** In milliseconds. Refreshes this far apart do not crowd each other, and a longer wait only delays the first status. */
const LONGEST_GAP = 100;

/**
 * Spreads the refreshes of the Collectors in one isolate over the interval. Each counts its next refresh from when it
 * began, so after a start or a restart they wait once, and then stay apart.
 */
export class Spacing {
  private next = 0;

  /** How long a refresh that is due at `now` should wait. */
  delay(now: number, interval: number, clusters: number): number {
    if (clusters <= BURST) return 0;
    const gap = Math.min(LONGEST_GAP, (SHARE * interval) / clusters);
    // A start that is booked further ahead than the interval means that the clock was set back.
    const booked = this.next - now > interval ? now : Math.max(now, this.next);
    this.next = booked + gap;
    return Math.max(0, booked - now - (BURST - 1) * gap);
  }
}
