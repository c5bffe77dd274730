import { withoutControls } from "../table.ts";

/** Only a fault makes doctor fail. Its text says what is wrong and what to do. */
export interface Diagnosis {
  level: "ok" | "note" | "fault";
  step: string;
  text: string;
}

const diagnosis =
  (level: Diagnosis["level"]) =>
  (step: string, text: string): Diagnosis => ({ level, step, text });

export const ok = diagnosis("ok");
export const note = diagnosis("note");
export const fault = diagnosis("fault");

export const isFault = ({ level }: Diagnosis): boolean => level === "fault";

const LABELS = { ok: "ok  ", note: "note", fault: "FAIL" };

export const formatSection = (title: string, diagnoses: readonly Diagnosis[]): string =>
  [
    title,
    ...diagnoses.map(({ level, step, text }) => `  ${LABELS[level]}  ${step}: ${withoutControls(text)}`),
    "",
  ].join("\n");
