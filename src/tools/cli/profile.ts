// `--profile`, for each command that has it.
import { Option } from 'commander';
import { SpvkitError } from '../../base/error.js';
import { listed } from '../../base/words.js';
import { profileFrom } from '../../job/admission.js';
import { isProfileName, profileNames } from '../../job/profiles/named.js';
import { type ProfileFile, parseProfile } from '../../job/profiles/read.js';
import { FileError, readText, statOf } from '../node/files.js';

export const profileOption = (action: string): Option =>
  new Option(
    '--profile <name|file>',
    `${action}: ${listed([...profileNames(), "the JSON that 'vulkaninfo --json' writes"])}`,
  );

/** The library's option. A word that is no profile's name may still be a file's. */
export function profileIn(flag: string): string | ProfileFile {
  if (profileNames().includes(flag) || (isProfileName(flag) && !statOf(flag))) {
    profileFrom(flag);
    return flag;
  }
  try {
    const file = parseProfile(readText(flag));
    profileFrom(file);
    return file;
  } catch (cause) {
    if (!(cause instanceof SpvkitError || cause instanceof FileError)) throw cause;
    throw new SpvkitError(`'${flag}': ${cause.message}`, { cause });
  }
}
