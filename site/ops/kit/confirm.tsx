import type { ComponentChildren } from "preact";
import { DialogButton } from "./dialog.tsx";
import { Form, type FormValues } from "./form.tsx";

interface ConfirmButtonProps {
  label: string;
  title?: string;
  /** The label of the dialog's own button. */
  submit: string;
  danger?: boolean;
  onConfirm: (fields: FormValues) => Promise<unknown>;
  /** What confirming will do. */
  children: ComponentChildren;
}

/** Asks before it acts. The dialog closes once that has succeeded, and otherwise shows the refusal. */
export const ConfirmButton = ({ label, title, onConfirm, ...form }: ConfirmButtonProps) => (
  <DialogButton label={label} title={title}>
    {(close) => <Form {...form} close={close} onSubmit={onConfirm} />}
  </DialogButton>
);
