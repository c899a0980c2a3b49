import { loadBundle } from './bundle.js';

process.exitCode = loadBundle('stand-ins').runGlslc(process.argv.slice(2), () => loadBundle('stand-in-tools'));
