// Takes part in a trial of a command that darn does not know. See runtime/c/tools/host.c. Every Node
// process and thread of the command preloads this, and joins when it first runs switched code.
'use strict';

const { readlinkSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const { DARN_GUEST: folder, DARN_PROGRESS: reportsProgress } = process.env;

/** @param {string} channelFolder */
function join(channelFolder) {
  const theSwitch = require('./switch.cjs').install(globalThis);
  const channel = require('./wire.cjs').openChannel(channelFolder);
  theSwitch.begin(channel.receive());
  channel.send({ wait: true });
  process.on('exit', () => channel.send(theSwitch.end()));
  // Any other output is for a test to read.
  if (reportsProgress && isMainThread && readlinkSync('/proc/self/fd/1').includes('memfd:output'))
    require('./progress.cjs').reportProgress(theSwitch);
}

if (folder) {
  // Tests may replace `fs` with a mock before then.
  for (const name of ['./switch.cjs', './wire.cjs', './progress.cjs']) require(name);
  Object.defineProperty(globalThis, '__darn', {
    configurable: true,
    get() {
      Reflect.deleteProperty(globalThis, '__darn');
      join(folder);
      return Reflect.get(globalThis, '__darn');
    },
  });
} else {
  require('./switch.cjs').install(globalThis);
}
