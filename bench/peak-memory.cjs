// Preloaded into a process, prints the most bytes of memory that it held, with all its threads.
if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => console.error(process.resourceUsage().maxRSS * 1024));
}
