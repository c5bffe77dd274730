import { TabsFilter, useParam } from "../kit/filters.tsx";
import { periodInWords } from "./words.ts";

/** The periods on offer, in days, and the default for a URL without `days`. */
export interface Periods {
  choices: number[];
  usual: number;
}

export function useDays({ choices, usual }: Periods): number {
  const [days] = useParam("days");
  return choices.find((choice) => String(choice) === days) ?? usual;
}

export function PeriodFilter({ periods: { choices, usual } }: { periods: Periods }) {
  const options = choices.map((days) => ({ value: String(days), label: periodInWords(days) }));
  return <TabsFilter label="Period" param="days" options={options} usual={String(usual)} />;
}
