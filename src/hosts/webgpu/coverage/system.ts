// Node's modules, asked for only when they are needed, so that a page's bundle names none of them.

export const hasFiles = (): boolean => globalThis.process?.getBuiltinModule !== undefined;

export const fs = (): typeof import('node:fs') => process.getBuiltinModule('node:fs');
export const paths = (): typeof import('node:path') => process.getBuiltinModule('node:path');
export const crypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');

/** Undefined unless the path is that of a plain file. */
export const textAt = (path: string): string | undefined =>
  fs().existsSync(path) && fs().statSync(path).isFile() ? fs().readFileSync(path, 'utf8') : undefined;
