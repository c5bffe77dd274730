import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import { Option } from "@commander-js/extra-typings";
import { download, downloadTo, restore } from "../backup.ts";
import { codeOf, UserError } from "../errors.ts";
import { instanceAt, instanceCommand } from "../instance.ts";
import { withProgress } from "../progress.ts";
import { runStatuspageImport } from "../statuspage/command.ts";

export const exportBackup = instanceCommand("export", "Back up a running instance's journal.")
  .argument("[file]", "Where to save it. A name that ends in .gz is compressed. (default: standard output)")
  .action(async (file = "-", flags) => {
    const instance = instanceAt(flags, "admin");
    const rows = await withProgress((show) =>
      file === "-" ? download(instance, process.stdout) : downloadTo(instance, file, { show }),
    );
    // Without a file, standard output holds the backup.
    if (flags.json) console[file === "-" ? "error" : "log"](JSON.stringify({ rows }));
    else console.error(`Exported ${rows} rows.`);
  });

export const importBackup = instanceCommand(
  "import",
  "Restore a backup into a running instance, or move from Statuspage.",
)
  .argument("[file]", "The backup, plain or gzipped. (default: standard input)")
  .addOption(new Option("--from <service>", "Read a page there, with STATUSPAGE_API_KEY.").choices(["statuspage"]))
  .option("--page <id>", "With --from: the page's id.")
  .option("--source <url>", "With --from: where the API is. (default: https://api.statuspage.io)")
  .option("--dry-run", "With --from: say what would be imported, and store nothing.")
  .action(async (file = "-", flags) => {
    if (flags.from && file !== "-") throw new UserError("Give either a backup or --from, not both.");
    if (flags.from) return runStatuspageImport(instanceAt(flags, "admin"), flags);
    if (flags.page !== undefined || flags.source !== undefined || flags.dryRun)
      throw new UserError("--page, --source and --dry-run go with --from statuspage. Nothing was imported.");
    const instance = instanceAt(flags, "admin");
    const { stream, id } = await openBackup(file);
    const { imported, skipped } = await withProgress((show) => restore(instance, stream, { id, show }));
    if (flags.json) console.log(JSON.stringify({ imported, skipped }));
    else console.log(`Imported ${imported} rows. ${skipped} were there already.`);
  });

/** A file is identified by its content, so that importing it again resumes. A pipe can be read only once, and has no id. */
async function openBackup(file: string) {
  if (file === "-") {
    if (process.stdin.isTTY) throw new UserError('Name the backup: "fleetlamp import FILE".');
    return { stream: process.stdin };
  }
  const handle = await open(file).catch((error) => {
    throw new UserError(`${file} cannot be read (${codeOf(error)}).`);
  });
  const stats = await handle.stat();
  if (stats.isDirectory()) throw new UserError(`${file} is a folder, not a backup.`);
  if (!stats.isFile()) return { stream: handle.createReadStream() };
  const hash = createHash("sha256");
  for await (const chunk of handle.createReadStream({ start: 0, autoClose: false })) hash.update(chunk);
  return { stream: handle.createReadStream({ start: 0 }), id: hash.digest("hex") };
}
