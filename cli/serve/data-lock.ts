import { once } from "node:events";
import { access, constants, mkdir, realpath } from "node:fs/promises";
import { createServer, type ListenOptions } from "node:net";
import { digest } from "../../shared/lib/hash.ts";
import { codeOf, UserError } from "../errors.ts";

/**
 * Stops two runtimes from writing to one folder, and returns the function that unlocks it. The lock is a listening
 * socket named after the folder, which the system frees even after a crash.
 */
export async function lockDataFolder(folder: string): Promise<() => void> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new UserError(`The data folder ${folder} cannot be written (${codeOf(error)}). Choose another with --data.`);
  }
  const server = createServer((socket) => socket.destroy()).listen(lockAddress(digest(await realpath(folder))));
  await once(server, "listening").catch((error) => {
    if (codeOf(error) !== "EADDRINUSE") throw error;
    throw new UserError(
      `Another Fleetlamp is using the data folder ${folder}. Stop it, or choose another with --data.`,
    );
  });
  return () => void server.close();
}

/** None of these is a file, so none is left behind. Other systems have no such names, and use a loopback port. */
function lockAddress(hash: string): ListenOptions {
  if (process.platform === "linux") return { path: `\0fleetlamp-${hash}` };
  if (process.platform === "win32") return { path: `\\\\.\\pipe\\fleetlamp-${hash}` };
  return { host: "127.0.0.1", port: 33_000 + (Number.parseInt(hash.slice(0, 8), 16) % 16_000) };
}
