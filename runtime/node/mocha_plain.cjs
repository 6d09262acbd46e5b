// A plain run under Mocha: its own runner, with a reporter that writes the journal.
'use strict';

const { reasonOf } = require('./failure.cjs');
const journal = require('./journal.cjs');
const { filesToLoad } = require('./mocha_files.cjs');
const { plan, fileKey, wantsFile, wantsTest } = require('./plan.cjs');

const exit = process.exit.bind(process);
const { setTimeout } = globalThis;
const LINGER_MILLISECONDS = 1000;
const isStartedAhead = Boolean(plan.next);

/**
 * Drops the tests that are not wanted, and lets no failure stop the others.
 * @param {any} suite
 * @param {(test: any) => boolean} isWanted
 */
function prune(suite, isWanted) {
  suite.tests = suite.tests.filter(isWanted);
  suite._bail = false;
  for (const child of suite.suites) prune(child, isWanted);
}

/**
 * @param {any} suite
 * @returns {any[]}
 */
function waitingTests(suite) {
  const own = suite.tests.filter((/** @type {any} */ test) => !test.state && !test.pending);
  return suite.pending ? [] : [...own, ...suite.suites.flatMap(waitingTests)];
}

/**
 * Announces a test or a hook, and again when it changes its own time limit.
 * @param {any} runnable
 * @param {string} key
 */
function announce(runnable, key) {
  const { timeout } = Object.getPrototypeOf(runnable);
  const send = () =>
    journal.start(key, runnable._enableTimeouts === false ? 0 : runnable._timeout, true);
  runnable.timeout = (/** @type {unknown[]} */ ...parameters) => {
    const result = timeout.apply(runnable, parameters);
    if (parameters.length > 0) send();
    return result;
  };
  send();
}

/**
 * @param {any} runner
 * @param {(test: any) => string} keyOf
 */
function report(runner, keyOf) {
  const isAfter = (/** @type {any} */ hook) => /^"after/.test(hook.title);
  /** @type {any} */
  let latest;
  runner.on('test', (/** @type {any} */ test) => announce(test, keyOf((latest = test))));
  runner.on('pass', (/** @type {any} */ test) => journal.pass(keyOf(test)));
  runner.on('pending', (/** @type {any} */ test) => journal.skip(keyOf(test)));
  runner.on('hook', (/** @type {any} */ hook) => {
    if (/^"before all/.test(hook.title)) latest = waitingTests(hook.parent)[0] ?? latest;
    if (latest) announce(hook, keyOf(latest));
  });
  runner.on('fail', (/** @type {any} */ failed, /** @type {unknown} */ error) => {
    const blamed = failed.type === 'test' ? failed : latest;
    if (blamed) journal.fail(keyOf(blamed), error);
    else journal.stray(error);
    if (failed.type !== 'hook') return;
    // Mocha leaves out the rest of a suite whose hook has failed.
    const cause = isAfter(failed) ? `did not run after a failed hook: ${reasonOf(error)}` : error;
    for (const test of waitingTests(failed.parent)) journal.fail(keyOf(test), cause);
  });
  // It would end the run at an error that comes after its test has passed.
  runner.abort = () => runner;
}

/** Without --exit, Mocha lets what the tests have left go on, and an error there fails the run. */
function linger() {
  return new Promise((resolve) => {
    process.removeAllListeners('uncaughtException');
    process.on('uncaughtException', (error) => resolve(journal.stray(error)));
    process.on('beforeExit', resolve);
    setTimeout(resolve, LINGER_MILLISECONDS).unref();
  });
}

/**
 * @param {any} mocha
 * @param {string[]} paths
 * @param {{loadFile(mocha: any, path: string): Promise<void>, run: Function,
 *   nameTests(root: any): Map<any, string>}} parts
 */
async function runPlainly(mocha, paths, { loadFile, nameTests, run }) {
  // In parallel mode no file sees another, so each gets a process: darn starts one for those left.
  const { parallel, jobs = 2, _: operands } = mocha.options;
  // Before version 6, --exit is not among the options, and neither are the operands.
  const exitsAtOnce = mocha.options.exit || !operands;
  const apart = parallel && jobs > 1 ? paths.filter((path) => wantsFile(path)) : undefined;
  for (const path of apart?.slice(0, 1) ?? filesToLoad(mocha, paths, (each) => wantsFile(each))) {
    const file = fileKey(path);
    if (plan.done.includes(file)) continue;
    journal.load(file);
    await loadFile(mocha, path).then(
      () => journal.loaded(file),
      (error) => journal.broken(file, error),
    );
  }
  mocha.reporter(function (/** @type {any} */ runner) {
    runner.once('start', () => {
      const keys = nameTests(mocha.suite);
      const isChosen = (/** @type {any} */ test) =>
        test.fullTitle().search(runner._grep) >= 0 !== Boolean(runner._invert);
      prune(mocha.suite, (test) => isChosen(test) && wantsTest(String(keys.get(test))));
      // A hook may add tests.
      const keyOf = (/** @type {any} */ test) => keys.get(test) ?? nameTests(mocha.suite).get(test);
      report(runner, (test) => String(keyOf(test._retriedTest ?? test)));
    });
  });
  await new Promise((resolve) => run.call(mocha, resolve));
  if (!exitsAtOnce && !isStartedAhead) await linger();
  if (apart && apart.length > 1) journal.close(fileKey(apart[0]));
  else journal.finish();
  exit(0);
}

module.exports = { runPlainly };
