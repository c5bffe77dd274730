import { useParam } from "../kit/filters.tsx";
import { periodInWords } from "./words.ts";

/** Numbers of days, in order, and the one that a URL without `days` means. */
export interface Periods {
  choices: number[];
  usual: number;
}

export function useDays({ choices, usual }: Periods): [number, (days: number) => void] {
  const [days, set] = useParam("days", String(usual));
  return [choices.find((choice) => String(choice) === days) ?? usual, (choice) => set(String(choice))];
}

export function PeriodFilter({ periods }: { periods: Periods }) {
  const [days, setDays] = useDays(periods);
  return (
    <fieldset class="tabs" aria-label="Period">
      {periods.choices.map((choice) => (
        <button key={choice} type="button" aria-pressed={choice === days} onClick={() => setDays(choice)}>
          {periodInWords(choice)}
        </button>
      ))}
    </fieldset>
  );
}
