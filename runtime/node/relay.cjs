// Starts the worker that suits the next test: one process cannot serve the tests of another
// invocation, or of another Vitest project or environment. See handOver in serve.cjs.
'use strict';

const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { plan, placeOf } = require('./plan.cjs');

for (let key = plan.failing[0]; ; ) {
  const index = placeOf(key).invocation;
  const { command } = plan.invocations[index];
  const added = { DARN_INVOCATION: `${index}`, DARN_FIRST: key, DARN_RELAY: `${process.pid}` };
  const env = { ...process.env, ...added };
  spawnSync(command[0], command.slice(1), { env, stdio: 'inherit' });
  if (!existsSync(plan.handover)) break;
  const next = JSON.parse(readFileSync(plan.handover, 'utf8')).pending.input;
  if (next === key) break;
  key = next;
}
