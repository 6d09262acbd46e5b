// Preloaded into each Node process of `npm test`. Makes Jest, Vitest, Mocha and node:test write a
// report into $TEST_REPORTS, however the script starts them.
'use strict';
const path = require('node:path');

const folder = process.env.TEST_REPORTS;
const report = path.join(folder, `${process.pid}.json`);
const program = path.basename(process.argv[1] ?? '').replace(/^_|\.[cm]?js$/g, '');

const flags = new Map([
  ['jest', ['--json', `--outputFile=${report}`]],
  ['vitest', ['--reporter=json', `--outputFile=${report}`]],
  ['mocha', ['--reporter', path.join(folder, 'mocha.cjs')]],
]);
process.argv.push(...(flags.get(program) ?? []));
// Jest and Mocha read their arguments at once, and may then run tests that look at them.
if (program === 'jest' || program === 'mocha')
  process.nextTick(() => process.argv.splice(-flags.get(program).length));
