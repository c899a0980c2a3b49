import { loadBundle } from './bundle.js';

const [first, second] = process.argv.slice(2);
if ((first === 'help' ? second : first) === 'compile') loadBundle('compile').main(`${__dirname}/worker.cjs`);
else loadBundle('modules').main();
