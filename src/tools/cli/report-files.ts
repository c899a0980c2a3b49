// A report may replace only an earlier one. Its flag stands just before a program or a kernel, whose name it takes if
// its own is forgotten, and `spvkit exec` cannot know which files its program reads.
import { readFileSync } from 'node:fs';
import { check } from '../../base/checks.js';
import { TRACEFILE_START } from '../../job/coverage/tracefile.js';
import { STANDARD_STREAM, statOf } from '../node/files.js';

const REPORTS = {
  coverage: { start: TRACEFILE_START, name: 'an lcov file' },
  findings: { start: /^\{\s*"device":/, name: 'a file of findings' },
};

const LONGEST_START = 256;

/** A file that cannot be read is not known to be a report. */
function startOf(path: string): string {
  try {
    return readFileSync(path).toString('utf8', 0, LONGEST_START).trimStart();
  } catch {
    return '';
  }
}

export function checkReportFile(kind: keyof typeof REPORTS, path: string | undefined): void {
  if (path === undefined || path === STANDARD_STREAM) return;
  const { start, name } = REPORTS[kind];
  const existing = statOf(path);
  check(path !== '' && !existing?.isDirectory(), `the ${kind} must go to a file, and '${path}' is not one`);
  if (!existing?.isFile() || existing.size === 0) return;
  check(start.test(startOf(path)), `the ${kind} would replace '${path}', which is not ${name}`);
}
