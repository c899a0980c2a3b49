import { setFlagsFromString } from 'node:v8';
import { STANDARD_STREAM, statOf } from '../node/files.js';

const SHORT_RUN_BYTES = 500_000;

/**
 * A short run ends before V8's optimising compiler has paid for itself, and nearly all that it allocates stays alive.
 * With tiers, each regular expression would be compiled twice.
 */
export function tuneForOneFile(input: string): void {
  if (input !== STANDARD_STREAM && (statOf(input)?.size ?? 0) < SHORT_RUN_BYTES)
    setFlagsFromString('--no-turbofan --semi-space-growth-factor=16 --no-parallel-scavenge --no-regexp-tier-up');
}
