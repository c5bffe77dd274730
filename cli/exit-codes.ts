import { UserError } from "./errors.ts";
import { instanceCommand } from "./instance.ts";
import { withoutControls } from "./table.ts";

/** For commands that answer a question. */
export const EXIT = { yes: 0, no: 1, unsure: 2, notAsked: 3 };

/** A command whose exit code is an answer. A wrong flag exits 1 in other commands, and here that would mean "no". */
export const questionCommand = (name: string, description: string) =>
  instanceCommand(name, description).exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.notAsked));

/** A script must be able to tell the answer "no" from "Fleetlamp is down". */
export async function exitWith(ask: () => Promise<number>): Promise<void> {
  process.exitCode = await ask().catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    // The API's messages name a query parameter where a command has a flag.
    console.error(
      withoutControls(error.message).replace("?name=", "--name ").replace("validate=false", "--no-validate"),
    );
    return EXIT.notAsked;
  });
}
