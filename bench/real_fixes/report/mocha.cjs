// A Mocha reporter that writes [verdict, file, ...titles] lines into $TEST_REPORTS.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const report = path.join(process.env.TEST_REPORTS, `${process.pid}.jsonl`);

module.exports = function Reporter(runner) {
  for (const [event, verdict] of [['pass', 'passed'], ['fail', 'failed'], ['pending', 'skipped']]) {
    runner.on(event, (test) => {
      const line = JSON.stringify([verdict, test.file ?? '', ...test.titlePath()]);
      fs.appendFileSync(report, `${line}\n`);
    });
  }
};
