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

/** Some of this text comes from clusters, so control characters, which could move the cursor, are removed. */
export const singleLine = (text: string): string => text.replace(/\p{Cc}+/gu, " ");

export const formatSection = (title: string, diagnoses: readonly Diagnosis[]): string =>
  [title, ...diagnoses.map(({ level, step, text }) => `  ${LABELS[level]}  ${step}: ${singleLine(text)}`), ""].join(
    "\n",
  );
