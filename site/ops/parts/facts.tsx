import type { ComponentChildren } from "preact";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { Fact } from "../kit/figures.tsx";

/** Names and their values, without those that have none. */
export const Facts = ({ of }: { of: Record<string, ComponentChildren> }) => (
  <dl class="facts">
    {Object.entries(of)
      .filter(([, value]) => value || value === 0)
      .map(([label, value]) => (
        <Fact key={label} label={label}>
          {value}
        </Fact>
      ))}
  </dl>
);

/** Renders nothing for an empty list, so that `Facts` leaves the entry out. */
export const tags = (texts: string[]): ComponentChildren =>
  texts.length > 0 && (
    <span class="tags">
      {texts.map((text) => (
        <Badge key={text}>{text}</Badge>
      ))}
    </span>
  );

export const labelTags = (labels: Record<string, string> = {}): ComponentChildren =>
  tags(Object.entries(labels).map(([key, value]) => `${key}=${value}`));

/** Says how many items the server left off a list. */
export const CutShort = ({ shown, total }: { shown: number; total: number }) =>
  total > shown ? <p class="quiet">And {(total - shown).toLocaleString("en")} more.</p> : null;
