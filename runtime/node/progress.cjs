// Tells, within a trial's output, what has run since the last write; see src/run/runners/general/progress.c.
'use strict';

const { writeSync } = require('node:fs');

/** @param {import('./switch.cjs').Switch} theSwitch */
function reportProgress(theSwitch) {
  const { stdout } = process;
  const { write } = stdout;
  let reportedRows = 0;
  stdout.write = (/** @type {unknown[]} */ ...operands) => {
    const { marks, rows } = theSwitch.takeProgress();
    if (marks.length > 0 || rows !== reportedRows)
      writeSync(1, `\x1edarn ${rows} ${marks.join(' ')}\n`);
    reportedRows = rows;
    return Reflect.apply(write, stdout, operands);
  };
}

module.exports = { reportProgress };
