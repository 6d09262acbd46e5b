// Mocha loads all files into one process, where any may prepare something for the others. Most do
// not, as their text shows, and those need loading only for their own tests.
'use strict';

const { plan, textOf } = require('./plan.cjs');

const DEFINES_TESTS = /^(describe|context|suite|it|specify|test)\b/m;
// A line at the top level that does more than declare something, define tests, or end either.
const ACTS =
  /^(?![\s)\]}]|$|\/[/*]|['"]use strict|import\s+[^\s'"]|(var|let|const|function|async function|class|type|interface|enum|x?describe|context|suite|x?it|specify|test)\b)/m;
const REACHES_OTHERS = /\bglobal(This)?\.\w+\s*=[^=]|['"]should['"]|\.should\(\)|\bchai\W*\.use\(|\.only\(/;

/** @type {Map<string, boolean>} */
const known = new Map();

/** @param {string} path */
function standsAlone(path) {
  if (!known.has(path)) {
    const text = textOf(path);
    known.set(path, DEFINES_TESTS.test(text) && !ACTS.test(text) && !REACHES_OTHERS.test(text));
  }
  return known.get(path);
}

/**
 * The wanted files, and those that they may need, in Mocha's order.
 * @param {any} mocha
 * @param {string[]} paths
 * @param {(path: string) => boolean} isWanted
 */
function filesToLoad({ options }, paths, isWanted) {
  // Under qunit, a suite goes on in the next file.
  if (!plan.isSelective || options.delay || options.ui === 'qunit') return paths;
  return paths.filter((path) => isWanted(path) || !standsAlone(path));
}

module.exports = { filesToLoad };
