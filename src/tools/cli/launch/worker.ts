import { loadPart } from './load.js';

loadPart('compile').serveAsWorker(loadPart);
