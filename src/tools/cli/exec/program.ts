// Runs the user's program as if it had been started directly: with our streams and signals, and its own exit status.
import { spawn } from 'node:child_process';
import { constants } from 'node:os';

const FORWARDED: readonly NodeJS.Signals[] = [
  'SIGHUP',
  'SIGINT',
  'SIGQUIT',
  'SIGTERM',
  'SIGUSR1',
  'SIGUSR2',
  'SIGALRM',
];

/** A shell gives these. */
const [NOT_RUNNABLE, NOT_FOUND, FIRST_SIGNAL_STATUS] = [126, 127, 128];

export interface Ending {
  readonly status: number;
  readonly hasStarted: boolean;
  /** Why it did not start, or did not end by itself. */
  readonly fault?: string;
  /** A signal that we passed on and that ended it, and that should therefore end us. */
  readonly signal?: NodeJS.Signals;
}

export async function runChild(program: string, args: readonly string[], env: NodeJS.ProcessEnv): Promise<Ending> {
  const received = new Set<NodeJS.Signals>();
  const forward = (signal: NodeJS.Signals): void => {
    received.add(signal);
    child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  const child = spawn(program, args, { env, stdio: 'inherit' });
  const ending = await new Promise<Omit<Ending, 'hasStarted'>>((resolve) => {
    child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      const reason = { ENOENT: 'there is no such program', EACCES: 'permission is denied' }[code ?? ''] ?? message;
      resolve({ status: code === 'ENOENT' ? NOT_FOUND : NOT_RUNNABLE, fault: `cannot run '${program}': ${reason}` });
    });
    child.on('exit', (code, signal) => {
      const status = code ?? FIRST_SIGNAL_STATUS + constants.signals[signal as NodeJS.Signals];
      if (!signal || signal === 'SIGPIPE') resolve({ status });
      else
        resolve(received.has(signal) ? { status, signal } : { status, fault: `'${program}' was ended by ${signal}` });
    });
  });
  for (const signal of FORWARDED) process.off(signal, forward);
  return { ...ending, hasStarted: child.pid !== undefined };
}
