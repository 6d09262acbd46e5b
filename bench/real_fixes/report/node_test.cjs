// A node:test reporter that writes [verdict, file, ...titles] lines into $TEST_REPORTS, and prints
// nothing.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const report = path.join(process.env.TEST_REPORTS, `${process.pid}.jsonl`);

module.exports = async function* reporter(events) {
  const titles = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if ((type !== 'test:pass' && type !== 'test:fail') || data.details.type === 'suite') continue;
    const ending = type === 'test:pass' ? 'passed' : 'failed';
    const verdict = data.skip || data.todo ? 'skipped' : ending;
    const line = JSON.stringify([verdict, data.file, ...titles.slice(0, data.nesting), data.name]);
    fs.appendFileSync(report, `${line}\n`);
  }
  yield '';
};
