import type { ComponentChildren } from "preact";
import { Mark } from "./mark.tsx";
import type { Tone } from "./tone.ts";

/** A state, as a word with a shape and a colour. Without a tone, a plain tag. */
export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <span class={tone ? `badge ${tone}` : "badge tag"}>
      {tone && <Mark tone={tone} />}
      {children}
    </span>
  );
}
