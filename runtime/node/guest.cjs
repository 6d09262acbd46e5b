// Takes part in a trial of a command that darn does not know. See runtime/c/tools/host.c.
'use strict';

const { install } = require('./switch.cjs');
const { openChannel } = require('./wire.cjs');

const theSwitch = install(globalThis);
if (process.env.DARN_GUEST) {
  const channel = openChannel(process.env.DARN_GUEST);
  theSwitch.begin(channel.receive());
  process.on('exit', () => channel.send(theSwitch.end()));
}
