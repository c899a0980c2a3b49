import { loadCommand } from './bundle.js';

loadCommand().main(`${__dirname}/worker.cjs`);
