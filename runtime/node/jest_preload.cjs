// Loads jest.cjs into Jest, and keeps it out of the processes and threads that tests start.
'use strict';

process.execArgv = process.execArgv.filter((flag) => !flag.includes(__filename));
if (require('node:worker_threads').isMainThread) require('./jest.cjs');
