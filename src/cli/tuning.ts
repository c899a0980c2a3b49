import { setFlagsFromString } from 'node:v8';
import { STANDARD_STREAM, statOf } from '../node/files.js';

const SHORT_RUN_BYTES = 500_000;

/** A short run ends before V8's optimising compiler has paid for itself. */
export function tuneForOneFile(input: string): void {
  if (input !== STANDARD_STREAM && (statOf(input)?.size ?? 0) < SHORT_RUN_BYTES) setFlagsFromString('--no-turbofan');
}
