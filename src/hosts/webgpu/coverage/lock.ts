// Has processes and threads take turns at a file. The lock is a folder, since making one is atomic on every system.
import { fs } from './system.js';

const WAIT_MS = 2;
/** A turn takes milliseconds, so the holder of a lock that outlasts these has been killed. A test may fake the clock. */
const MOST_WAITS = 5000;

function tryToLock(lock: string): boolean {
  try {
    fs().mkdirSync(lock);
    return true;
  } catch (failure) {
    if ((failure as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw failure;
  }
}

export function whileLocked(lock: string, action: () => void): void {
  const unlock = (): void => fs().rmSync(lock, { recursive: true, force: true });
  let [waits, heldSince]: [number, number | undefined] = [0, undefined];
  while (!tryToLock(lock)) {
    const since = fs().statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    waits = since === heldSince ? waits + 1 : 0;
    heldSince = since;
    if (waits === MOST_WAITS) unlock();
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, WAIT_MS);
  }
  try {
    action();
  } finally {
    unlock();
  }
}
