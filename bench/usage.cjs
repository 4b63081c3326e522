// Preloaded into a measured process, to report on descriptor 3 what it used.
process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())));
