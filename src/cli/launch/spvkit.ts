import { loadBundle } from './bundle.js';

const words = process.argv.slice(2);
// A shader is WGSL by its file's ending or by `--language`, and a manifest can name any file. Debug information is in the same bundle.
const needsAll = words.some((word) => /(^|[.=])wgsl(\.glsl)?$|^--(manifest|debug-info)/i.test(word));
const command = words[0] === 'help' ? words[1] : words[0];
if (command !== 'compile') loadBundle(command === 'run' || command === 'devices' ? 'run' : 'modules').main();
else loadBundle(needsAll ? 'compile' : 'glsl').main(`${__dirname}/worker.cjs`);
