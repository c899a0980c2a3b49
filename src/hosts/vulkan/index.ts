// The Vulkan driver's side in this process: a private socket, and a connection for each process that loads the library.
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { check } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import type { Settings } from './commands/client.js';
import { pathOfDescriptor, serveConnection } from './connection.js';
import { loadLibrary } from './library/index.js';

export interface Driver {
  /** With these variables, a program's only Vulkan device is the engine. Those that are undefined must be unset. */
  readonly environment: NodeJS.ProcessEnv;
  /** Whether any process has loaded it. */
  readonly wasUsed: boolean;
  /** A process that is still running then finds its device lost. */
  close(): Promise<void>;
}

/** Linux's flag for opening a file only so as to name it. */
const O_PATH = 0o10000000;
/** How long the calls of a process that has ended may take to arrive. */
const LAST_CALLS_MS = 100;

/**
 * The socket is made in a folder that only the user can enter, and both are removed at once. After that the only way to
 * it is through our descriptor in `/proc`, which is closed to other users. So even a kill leaves no file behind.
 */
async function listenPrivately(server: Server): Promise<number[]> {
  const folder = mkdtempSync(join(tmpdir(), 'spvkit-'));
  try {
    // The folder's own path may be too long for a socket.
    const folderDescriptor = openSync(folder, O_PATH);
    const path = `${pathOfDescriptor(folderDescriptor)}/channel`;
    await once(server.listen(path), 'listening');
    return [openSync(path, O_PATH), folderDescriptor];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** `sourceFolder` has the library's C files. */
export async function startDriver(sourceFolder: string, settings: Settings): Promise<Driver> {
  const isSupported = process.platform === 'linux' && process.arch.endsWith('64');
  check(isSupported, `the Vulkan driver runs only on 64-bit Linux, and this is ${process.platform} on ${process.arch}`);
  const { manifest, pages } = loadLibrary(sourceFolder);
  const connections = new Map<Socket, Promise<unknown>>();
  let wasUsed = false;
  const server = createServer((socket) => {
    wasUsed = true;
    connections.set(
      socket,
      serveConnection(socket, settings, pages).then(() => connections.delete(socket)),
    );
  });
  const descriptors = await listenPrivately(server).catch(({ message }) => {
    throw new SpvkitError(`the Vulkan driver cannot make its socket, for which it needs TMPDIR and /proc: ${message}`);
  });
  return {
    environment: {
      SPVKIT_EXEC_CHANNEL: pathOfDescriptor(descriptors[0]),
      VK_DRIVER_FILES: manifest,
      // Older loaders know only this name.
      VK_ICD_FILENAMES: manifest,
      VK_ADD_DRIVER_FILES: undefined,
      VK_LOADER_DRIVERS_SELECT: undefined,
      VK_LOADER_DRIVERS_DISABLE: undefined,
    },
    get wasUsed() {
      return wasUsed;
    },
    async close() {
      server.close();
      const deadline = setTimeout(() => {
        for (const socket of connections.keys()) socket.destroy();
      }, LAST_CALLS_MS);
      await Promise.all(connections.values());
      clearTimeout(deadline);
      for (const descriptor of descriptors) closeSync(descriptor);
    },
  };
}
