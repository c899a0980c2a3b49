// The command's code is split at these files, so that a run loads only what it uses. See scripts/build.mjs.
export interface Parts {
  assemble: typeof import('./assemble.js');
  compile: typeof import('./compile.js');
  'debug-info': typeof import('./debug-info.js');
  disassemble: typeof import('./disassemble.js');
  exec: typeof import('./exec.js');
  modules: typeof import('./modules.js');
  optimize: typeof import('./optimize.js');
  reflect: typeof import('./reflect.js');
  run: typeof import('./run.js');
  'stand-in-tools': typeof import('./stand-in-tools.js');
  'stand-ins': typeof import('./stand-ins.js');
  'to-wgsl': typeof import('./to-wgsl.js');
  validate: typeof import('./validate.js');
  wgsl: typeof import('./wgsl.js');
}

/** Unlike `import()` it is synchronous, so a compile can ask for a part at the point where it finds the need. */
export type LoadPart = <Name extends keyof Parts>(name: Name) => Parts[Name];
