// Starts the worker that suits the next test: one process cannot serve the tests of another
// invocation, or of another Vitest project or environment. See handOver in serve.cjs.
'use strict';

const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { plan, placeOf } = require('./plan.cjs');

for (let key, next; existsSync(plan.handover); key = next) {
  next = JSON.parse(readFileSync(plan.handover, 'utf8')).pending.input;
  if (next === key) break;
  const index = placeOf(next).invocation;
  const { command } = plan.invocations[index];
  const env = { ...process.env, DARN_INVOCATION: `${index}`, DARN_FIRST: next };
  spawnSync(command[0], command.slice(1), { env, stdio: 'inherit' });
}
