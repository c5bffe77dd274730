import { Callout } from "../kit/states.tsx";

export const Notes = ({ tone, title, notes }: { tone: "bad" | "warn"; title: string; notes: string[] }) =>
  notes.length === 0 ? null : (
    <Callout tone={tone} title={title}>
      <ul class="notes">
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </Callout>
  );
