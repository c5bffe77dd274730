import { type ComponentChildren, createContext } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** What a form tells the dialog around it. */
interface FormState {
  /** A write is under way. Closing the dialog would not stop it, so the dialog stays. */
  busy?: boolean;
  /** The form has input that closing the dialog would lose. */
  edited?: boolean;
}

export const DialogContext = createContext<FormState | undefined>(undefined);

interface DialogProps {
  title: string;
  /** A dialog that is not open keeps its content, unseen. */
  open?: boolean;
  /** Called when the reader closes it with Escape or the back gesture. */
  onDismiss: (form: FormState) => void;
  children: ComponentChildren;
}

/** The browser traps the focus while it is open, and gives it back. */
export function Dialog({ title, open = true, onDismiss, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const form = useRef<FormState>({}).current;
  useLayoutEffect(() => {
    const element = dialog.current;
    if (open) element?.showModal();
    return () => element?.close();
  }, [open]);

  // A refresh may sort the row that holds it elsewhere, and a dialog that is moved stops being modal.
  useLayoutEffect(() => {
    const element = dialog.current;
    if (!element?.open || element.matches(":modal")) return;
    element.close();
    element.showModal();
  });

  // Escape can always be blocked. A browser lets a page block only the first of two back gestures, so after the second
  // the dialog is reopened.
  const closed = () => {
    // The event also arrives after the dialog has been removed, which is no dismissal.
    if (!open || !dialog.current || dialog.current.open) return;
    if (form.busy) dialog.current.showModal();
    else onDismiss(form);
  };
  return (
    <dialog
      ref={dialog}
      class="card"
      aria-label={title}
      onKeyDown={(event) => form.busy && event.key === "Escape" && event.preventDefault()}
      onCancel={(event) => form.busy && event.preventDefault()}
      onClose={closed}
    >
      <h2>{title}</h2>
      <DialogContext.Provider value={form}>{children}</DialogContext.Provider>
    </dialog>
  );
}

interface DialogButtonProps {
  label: string;
  title?: string;
  primary?: boolean;
  /** Hides the button. A dialog that is open stays, with its text. */
  hidden?: boolean;
  children: (close: () => void) => ComponentChildren;
}

/**
 * `close` discards what was typed. Escape is easy to press by accident, so it only hides the dialog, and the button
 * reopens it with the text.
 */
export function DialogButton({ label, title = label, primary, hidden, children }: DialogButtonProps) {
  const [state, setState] = useState<"closed" | "open" | "put-aside">("closed");
  return (
    <>
      {!hidden && (
        <button type="button" class={primary ? "button primary" : "button"} onClick={() => setState("open")}>
          {label}
        </button>
      )}
      {state !== "closed" && (
        <Dialog
          title={title}
          open={state === "open"}
          onDismiss={({ edited }) => setState(edited ? "put-aside" : "closed")}
        >
          {children(() => setState("closed"))}
        </Dialog>
      )}
    </>
  );
}
