import { loadBundle } from './bundle.js';

loadBundle('compile').serveAsWorker();
