import { loadPart } from './load.js';

const [first, second] = process.argv.slice(2);
const command = first === 'help' ? second : first;
if (command === 'compile') loadPart('compile').main(loadPart, `${__dirname}/worker.cjs`);
else if (command === 'run' || command === 'devices') loadPart('run').main();
else if (command === 'exec') loadPart('exec').main(`${__dirname}/driver`);
else loadPart('modules').main(loadPart);
