import { loadPart } from './load.js';

process.exitCode = loadPart('stand-ins').runGlslang(process.argv.slice(2), () => loadPart('stand-in-tools'));
