import { loadCommand } from './bundle.js';

loadCommand().serveAsWorker();
