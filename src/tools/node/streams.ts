// Everything that a command prints goes through here.
import { printableLines } from '../../base/format.js';

export type StreamName = 'stdout' | 'stderr';

function onError({ code, message }: NodeJS.ErrnoException): void {
  // A reader such as `head` may stop early. The command goes on, so that its files and its exit status are as ever.
  if (code === 'EPIPE') return;
  process.stderr.write(`error: cannot write to a standard stream: ${message}\n`);
  process.exit(1);
}

/**
 * For text with escape sequences of our own, in which all other text is already printable. It takes a name, since Node
 * sets a stream up when it is first read from `process`, and a quiet run need not.
 */
export function printStyled(name: StreamName, content: string | Uint8Array): void {
  const stream = process[name];
  if (!stream.listeners('error').includes(onError)) stream.on('error', onError);
  stream.write(content);
}

/** A file or a pipe gets the content as it is, and a terminal gets no control character. */
export function printTo(name: StreamName, content: string | Uint8Array): void {
  printStyled(name, process[name].isTTY ? printableLines(Buffer.from(content).toString()) : content);
}
