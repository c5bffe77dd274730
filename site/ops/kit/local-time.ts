import { unique } from "../../../shared/lib/collections.ts";

/** The value of a `datetime-local` input, in the reader's zone unless another is given. */
export const toLocalInput = (at: string | number, timeZone?: string): string =>
  // Swedish dates are written as ISO 8601 has them.
  new Date(at).toLocaleString("sv", { timeZone }).replace(" ", "T").slice(0, 16);

export const fromLocalInput = (value: string): string | undefined =>
  value ? new Date(value).toISOString() : undefined;

/** Chromium and Safari list these zones under names that the IANA database has since replaced. */
const RENAMED_ZONES: Record<string, string> = {
  "Africa/Asmera": "Africa/Asmara",
  "America/Buenos_Aires": "America/Argentina/Buenos_Aires",
  "America/Catamarca": "America/Argentina/Catamarca",
  "America/Coral_Harbour": "America/Atikokan",
  "America/Cordoba": "America/Argentina/Cordoba",
  "America/Godthab": "America/Nuuk",
  "America/Indianapolis": "America/Indiana/Indianapolis",
  "America/Jujuy": "America/Argentina/Jujuy",
  "America/Louisville": "America/Kentucky/Louisville",
  "America/Mendoza": "America/Argentina/Mendoza",
  "Asia/Calcutta": "Asia/Kolkata",
  "Asia/Katmandu": "Asia/Kathmandu",
  "Asia/Rangoon": "Asia/Yangon",
  "Asia/Saigon": "Asia/Ho_Chi_Minh",
  "Atlantic/Faeroe": "Atlantic/Faroe",
  "Europe/Kiev": "Europe/Kyiv",
  "Pacific/Enderbury": "Pacific/Kanton",
  "Pacific/Ponape": "Pacific/Pohnpei",
  "Pacific/Truk": "Pacific/Chuuk",
};

const currentZoneName = (zone: string): string => RENAMED_ZONES[zone] ?? zone;

export const readerZone = (): string => currentZoneName(new Intl.DateTimeFormat().resolvedOptions().timeZone);

/** Every zone under its current name, starting with `first`, the reader's own and UTC. */
export const zoneChoices = (first: string): string[] =>
  unique([
    currentZoneName(first),
    readerZone(),
    "UTC",
    ...Intl.supportedValuesOf("timeZone").map(currentZoneName).sort(),
  ]);
