import { loadPart } from './load.js';

process.exitCode = loadPart('stand-ins').runGlslc(process.argv.slice(2), () => loadPart('stand-in-tools'));
