import { once } from "node:events";
import { access, constants, mkdir, realpath, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { digest } from "../../shared/lib/hash.ts";
import { codeOf, UserError } from "../errors.ts";

/** The runtime's own report of a taken port is a C++ stack trace, so the address is tried first. */
export async function checkAddress(host: string, port: number): Promise<void> {
  const server = createServer().listen(port, host);
  try {
    await once(server, "listening");
    await once(server.close(), "close");
  } catch (error) {
    const code = codeOf(error);
    if (code === "EADDRINUSE") throw new UserError(`Port ${port} is already in use. Choose another with --port.`);
    if (code === "EACCES") throw new UserError(`Port ${port} needs more privileges. Choose another with --port.`);
    throw new UserError(`This machine has no address ${host} (${code}). Give another with --host, such as 0.0.0.0.`);
  }
}

/**
 * Two runtimes on one folder would each write as the only Journal. The claim is a listening socket, so unlike a
 * process id in a file it cannot outlive a crash. Returns the function that gives it up.
 */
export async function claimDataFolder(folder: string): Promise<() => void> {
  await mkdir(folder, { recursive: true, mode: 0o700 })
    .then(() => access(folder, constants.W_OK))
    .catch((error) => {
      throw new UserError(
        `The data folder ${folder} cannot be written (${codeOf(error)}). Choose another with --data.`,
      );
    });
  const address = socketAddress(`fleetlamp-${digest(await realpath(folder))}`);
  if (await answers(address)) {
    throw new UserError(
      `Another Fleetlamp is using the data folder ${folder}. Stop it, or choose another with --data.`,
    );
  }
  if (address.startsWith("/")) await rm(address, { force: true });
  const server = createServer((socket) => socket.destroy()).listen(address);
  await once(server, "listening");
  return () => void server.close();
}

function socketAddress(name: string): string {
  if (process.platform === "linux") return `\0${name}`;
  return process.platform === "win32" ? `\\\\.\\pipe\\${name}` : join(tmpdir(), name);
}

function answers(address: string): Promise<boolean> {
  const socket = connect(address);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
