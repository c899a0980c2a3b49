// Runs a tool over the files of a command line, and sends each result where it belongs.
import { basename, join } from 'node:path';
import { check } from '../../../base/checks.js';
import { type Diagnostic, isError } from '../../../base/diagnostics.js';
import { printable } from '../../../base/format.js';
import { displayName, isFolder, STANDARD_STREAM } from '../../node/files.js';
import { printStyled, printTo } from '../../node/streams.js';
import { checkOutputs, dataOf, type Output, writeOutputs } from '../../node/writing.js';
import { type Format, faultOf, printDiagnostics, printJson } from '../report.js';

export interface Common {
  output?: string;
  format?: Format;
}

interface OutputForm {
  /** In a folder, it takes the place of the input's `.spv` or `.spvasm`. */
  readonly ending: string;
  /** Goes before each result where several share standard output. Without it, they cannot. */
  readonly heading?: (fileName: string) => string;
  /** The results are in colour, and safe for a terminal as they are. */
  readonly isStyled?: boolean;
}

/** `isShared` says that other results go to the same stream. */
type Tool = (input: string, isShared: boolean) => { content?: string | Uint32Array; diagnostics?: Diagnostic[] };

/** Runs a tool on one input. The flags are sound by now, so whatever it throws is a fault of that input. */
export function attempt(input: string, tool: () => Diagnostic[]): Diagnostic[] {
  try {
    return tool();
  } catch (failure) {
    return [faultOf(input, failure)];
  }
}

export function finish(diagnostics: Diagnostic[], { format, output }: Common): void {
  if (format !== 'json') printDiagnostics(diagnostics);
  else printJson({ diagnostics }, output === STANDARD_STREAM);
  process.exitCode = diagnostics.some(isError) ? 1 : 0;
}

function pathsFor(inputs: readonly string[], output: string, ending: string): string[] {
  if (output === STANDARD_STREAM || (inputs.length === 1 && !isFolder(output))) return inputs.map(() => output);
  return inputs.map((input) =>
    join(output, `${input === STANDARD_STREAM ? 'stdin' : basename(input).replace(/\.spv(asm)?$/, '')}${ending}`),
  );
}

/** A faulty input does not stop the others, whose files are written together at the end. */
export function convert(
  inputs: readonly string[],
  flags: Common,
  { ending, heading, isStyled }: OutputForm,
  tool: Tool,
): void {
  const { output = STANDARD_STREAM } = flags;
  const isShared = inputs.length > 1 && output === STANDARD_STREAM;
  check(!isShared || heading !== undefined, 'several modules need an output folder: add -o FOLDER');
  const paths = pathsFor(inputs, output, ending);
  checkOutputs(paths, inputs);
  const outputs: Output[] = [];
  const faults = inputs.flatMap((input, i) =>
    attempt(input, () => {
      const { content, diagnostics = [] } = tool(input, isShared);
      if (content === undefined) return diagnostics;
      if (isShared) printTo('stdout', `${heading?.(printable(displayName(input)))}`);
      if (output === STANDARD_STREAM) (isStyled ? printStyled : printTo)('stdout', dataOf(content));
      else outputs.push([paths[i], content]);
      return diagnostics;
    }),
  );
  try {
    writeOutputs(outputs);
  } catch (failure) {
    faults.push(faultOf(output, failure));
  }
  finish(faults, flags);
}
