// Stands where `node --test` would. That command runs files at once and tells of a test only when
// it is over, so this finds the same files and runs each in a process of its own, in turn.
'use strict';

const { spawnSync } = require('node:child_process');
const { readdirSync, statSync } = require('node:fs');
const { join, relative, resolve } = require('node:path');
const { isScript, runScript } = require('./node_test_script.cjs');
const { plan, awaitPlan, fileKey, wantsFile } = require('./plan.cjs');

const EXTENSIONS = Reflect.get(process.features, 'typescript') ? '[cm]?[jt]s' : '[cm]?js';
const TEST_FILE = new RegExp(`(^|/)(test/.*|test|test-[^/]+|[^/]+[._-]test)\\.${EXTENSIONS}$`);

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== 'node_modules' && !name.startsWith('.'))
    .flatMap((entry) => (entry.isDirectory() ? filesIn : Array.of)(join(folder, entry.name)));
}

/** @param {string} glob */
function globPattern(glob) {
  /** @type {Record<string, string>} */
  const meanings = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]', '{': '(', '}': ')' };
  const source = glob.replace(/\*\*\/?|[*?{}.+^$()|,\\]/g, (part) =>
    part === ',' ? '|' : (meanings[part] ?? `\\${part}`),
  );
  return new RegExp(`^${source}$`);
}

/** @param {string} operand A file, a folder or a glob. */
function testFiles(operand) {
  const found = statSync(operand, { throwIfNoEntry: false });
  if (found?.isFile()) return [operand];
  // From Node 22 on, this is the matcher that `node --test` itself uses.
  const { globSync } = /** @type {any} */ (require('node:fs'));
  if (!found && globSync)
    return globSync(operand).filter((/** @type {string} */ path) => !/(^|\/)node_modules\//.test(path));
  const pattern = found ? TEST_FILE : globPattern(relative('.', operand));
  return filesIn(found ? operand : '.').filter((path) => pattern.test(path));
}

function runPlainly() {
  const journal = require('./journal.cjs');
  const operands = process.argv.length > 2 ? process.argv.slice(2) : ['.'];
  const paths = new Set(operands.flatMap(testFiles).map((path) => resolve(path)));
  const reporter = join(__dirname, 'node_test_plain.cjs');
  const flags = [...process.execArgv, `--require=${reporter}`, `--test-reporter=${reporter}`];
  awaitPlan();
  for (const path of [...paths].sort().filter((each) => wantsFile(each))) {
    journal.load(fileKey(path));
    if (isScript(path)) runScript(path, journal);
    // darn sees what was running, and starts this again for the rest.
    else if (spawnSync(process.execPath, [...flags, path], { stdio: 'inherit' }).status !== 0)
      process.exit(1);
    journal.close(fileKey(path));
  }
  journal.finish();
  process.exit(0);
}

// As `node --test` sets it for the first of its processes.
process.env.NODE_TEST_WORKER_ID = '1';
if (plan.serves) require('./node_test_worker.cjs');
else runPlainly();
