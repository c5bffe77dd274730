import { clearScreenDown, moveCursor } from "node:readline";
import { durationBetween } from "../../shared/config/values.ts";
import { parseFlag } from "../command.ts";
import { UserError } from "../errors.ts";
import { EXIT, exitWith, questionCommand } from "../exit-codes.ts";
import { instanceAt } from "../instance.ts";
import { withoutControls } from "../table.ts";
import { type WaitProgress, waitForLanding } from "../wait.ts";

const EXIT_CODES = { landed: EXIT.yes, failed: EXIT.no, pending: EXIT.unsure, unknown: EXIT.unsure };

export const wait = questionCommand("wait", "Wait until a revision has landed.")
  .argument("<application>", "The application's name, as the Applications page shows it.")
  .requiredOption("--revision <revision>", "An image tag or digest, a chart version, or a Git commit.")
  .option("--clusters <selector>", "Labels, like env=prod, or names. (default: the clusters that run it)")
  .option("--timeout <duration>", "How long to wait.", "10m")
  .addHelpText(
    "after",
    "\nExits 0 if it lands, 1 if it fails, 2 at the time limit, and 3 if a flag or the token is refused.",
  )
  .action((application, flags) =>
    exitWith(async () => {
      const timeout = parseFlag("--timeout", durationBetween("1s", "7d"), flags.timeout);
      if (!application.trim()) throw new UserError("Name the application. GET /api/applications lists them.");
      const { revision, clusters } = flags;
      const instance = instanceAt(flags, "read");

      // With --json, standard output holds the result alone.
      const output = flags.json ? process.stderr : process.stdout;
      const subject = `${application} ${revision}`;
      output.write(`Waiting up to ${flags.timeout} for ${subject}\n`);
      const show = output.isTTY && !process.env.CI ? redrawing(output) : appending(output);
      const result = await waitForLanding(instance, { application, revision, clusters, timeout }, (progress) =>
        show(linesOf(progress)),
      );

      output.write(`${conclusionOf(subject, result, flags.timeout)}\n`);
      if (flags.json) console.log(JSON.stringify({ application, revision, ...result }, undefined, 2));
      return EXIT_CODES[result.state];
    }),
  );

const indented = (lines: (string | undefined)[]) =>
  lines.flatMap((line) => (line ? [`  ${withoutControls(line)}`] : []));

function linesOf({ clusters, reason, error }: WaitProgress): string[] {
  const lines = clusters.map(
    (each) => `${each.state.padEnd(7)}  ${each.cluster}${each.reason ? `: ${each.reason}` : ""}`,
  );
  return indented([...lines, reason, error]);
}

function conclusionOf(subject: string, { state, clusters, reason, error }: WaitProgress, timeout: string): string {
  if (state === "landed") return `${subject} landed in ${clusters.map(({ cluster }) => cluster).join(", ")}.`;
  const lagging = clusters.filter((each) => each.state !== "landed").map((each) => `${each.cluster}: ${each.reason}`);
  const headline = state === "failed" ? `${subject} failed.` : `${subject} has not landed after ${timeout}.`;
  return [headline, ...indented([...lagging, reason, error])].join("\n");
}

/** For a log: each line is written when it changes. */
function appending(output: NodeJS.WriteStream) {
  let shown: string[] = [];
  return (lines: string[]) => {
    for (const line of lines) if (!shown.includes(line)) output.write(`${line}\n`);
    shown = lines;
  };
}

/** For a terminal: the lines are drawn over the last ones. They are cut to the window, so that none wraps or scrolls. */
function redrawing(output: NodeJS.WriteStream) {
  const startedAt = Date.now();
  let height = 0;
  return (lines: string[]) => {
    const { rows, columns } = output;
    const elapsed = `  ${Math.round((Date.now() - startedAt) / 1000)} s`;
    const shown = [...lines.slice(0, (rows || 24) - 3), elapsed].map((line) => line.slice(0, (columns || 80) - 1));
    moveCursor(output, 0, -height);
    clearScreenDown(output);
    output.write(`${shown.join("\n")}\n`);
    height = shown.length;
  };
}
