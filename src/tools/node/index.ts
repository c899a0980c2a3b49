// `spvkit/node`: what needs a file system, and so stays out of the library that browsers load.
import { SpvkitError } from '../../base/error.js';
import { checkKind } from '../../base/option-table.js';
import type { IncludeResolver } from '../../index.js';
import { FileError, SourceFiles } from './files.js';

/** For the option `include`. It searches as the command does with `-I`, and reads a file anew each time. */
export function includeFiles(folders: readonly string[] = []): IncludeResolver {
  checkKind('the folders', folders, {
    wanted: 'an array of paths',
    accepts: (value) => Array.isArray(value) && value.every((folder) => typeof folder === 'string'),
  });
  const searched = [...folders];
  return (name, includer, isAngled) => {
    try {
      return new SourceFiles(searched).include(name, includer, isAngled);
    } catch (cause) {
      throw cause instanceof FileError ? new SpvkitError(`${cause.path}: ${cause.message}`, { cause }) : cause;
    }
  };
}
