/** Only a fault makes doctor fail. Its text says what is wrong and what to do. */
export interface Diagnosis {
  level: "ok" | "note" | "fault";
  step: string;
  text: string;
}

const finding =
  (level: Diagnosis["level"]) =>
  (step: string, text: string): Diagnosis => ({ level, step, text });

export const ok = finding("ok");
export const note = finding("note");
export const fault = finding("fault");

export const isFault = ({ level }: Diagnosis): boolean => level === "fault";

const LABELS = { ok: "ok  ", note: "note", fault: "FAIL" };

/** Clusters choose some of this text, so it may not move the cursor or change colours. */
export const singleLine = (text: string): string => text.replace(/\p{Cc}+/gu, " ");

export const formatSection = (title: string, findings: readonly Diagnosis[]): string =>
  [title, ...findings.map(({ level, step, text }) => `  ${LABELS[level]}  ${step}: ${singleLine(text)}`), ""].join(
    "\n",
  );
