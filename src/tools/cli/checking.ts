// The flags of the checker and of coverage, for each command that runs kernels.
import { type Command, Option } from 'commander';
import { readSuppressions } from '../../engine/check/run/suppressions.js';
import { decodeText, displayName, readBytes } from '../node/files.js';

export interface CheckerFlags {
  check?: boolean;
  checkNumbers?: boolean;
  warningsAsErrors?: boolean;
  suppressions?: string;
}

export const withCheckerFlags = (command: Command): Command =>
  command
    .option('--check', 'find undefined values, races, overruns and divergent barriers')
    .option('--check-numbers', 'the same, and where a NaN, an infinity or an overflow is made')
    .option('--warnings-as-errors', 'fail on every finding, even one that cannot change the result')
    .option('--suppressions <file>', "silence the findings that it lists, in lines such as 'race common.glsl:12'");

export const coverageOption = (): Option =>
  new Option('--coverage <file>', "write the lines and branches that ran, in lcov's format");

/** It is parsed here too, so that a mistake in it is given the file's name. */
function suppressionsIn(path: string): string {
  const text = decodeText(path, readBytes(path));
  readSuppressions(text, `'${displayName(path)}'`);
  return text;
}

/** The library's options, in which `suppressions` is the text of the file. */
export const checkerOptions = ({
  check,
  checkNumbers,
  warningsAsErrors,
  suppressions,
}: CheckerFlags): CheckerFlags => ({
  check,
  checkNumbers,
  warningsAsErrors,
  suppressions: suppressions && suppressionsIn(suppressions),
});
