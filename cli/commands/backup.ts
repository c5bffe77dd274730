import { open } from "node:fs/promises";
import { download, downloadTo, restore } from "../backup.ts";
import { codeOf, UserError } from "../errors.ts";
import { instanceAt, instanceCommand } from "../instance.ts";

export const exportBackup = instanceCommand("export", "Back up a running instance's journal.")
  .argument("[file]", "Where to save it. (default: standard output)")
  .action(async (file = "-", flags) => {
    const instance = instanceAt(flags, "admin");
    const rows = file === "-" ? await download(instance, process.stdout) : await downloadTo(instance, file);
    // Without a file, standard output holds the backup.
    if (flags.json) console[file === "-" ? "error" : "log"](JSON.stringify({ rows }));
    else console.error(`Exported ${rows} rows.`);
  });

export const importBackup = instanceCommand(
  "import",
  "Restore a backup into a running instance. Nothing is overwritten.",
)
  .argument("[file]", "The backup. (default: standard input)")
  .action(async (file = "-", flags) => {
    const instance = instanceAt(flags, "admin");
    const { imported, skipped } = await restore(instance, await openBackup(file));
    if (flags.json) console.log(JSON.stringify({ imported, skipped }));
    else console.log(`Imported ${imported} rows. ${skipped} were there already.`);
  });

async function openBackup(file: string) {
  if (file === "-") {
    if (process.stdin.isTTY) throw new UserError('Name the backup: "fleetlamp import FILE".');
    return process.stdin;
  }
  const handle = await open(file).catch((error) => {
    throw new UserError(`${file} cannot be read (${codeOf(error)}).`);
  });
  if ((await handle.stat()).isDirectory()) throw new UserError(`${file} is a folder, not a backup.`);
  return handle.createReadStream();
}
