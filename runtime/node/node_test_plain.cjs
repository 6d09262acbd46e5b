// Both the preload and the reporter of one file's plain run under node:test. The wrappers announce
// each test as it starts, and the real harness judges it. Exit status 0 means none is left to run.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');
const { setImmediate } = require('node:timers/promises');
const { isMainThread } = require('node:worker_threads');
const { callBody } = require('./attempt.cjs');
const journal = require('./journal.cjs');
const { real, replaceApi, prepareFor } = require('./node_test_api.cjs');
const { fileKey, newNamer, wantsTest } = require('./plan.cjs');
const { adoptFor } = require('./properties.cjs');

const exit = process.exit.bind(process);
const path = process.argv[1] ?? '';
const file = fileKey(path);
const name = newNamer();
/** @type {AsyncLocalStorage<string[] | null>} The titles of the open suites; null inside a test. */
const suites = new AsyncLocalStorage();
/** @type {Map<string, 'waiting' | 'started'>} The wanted tests that have no result yet. */
const open = new Map();
let latest = '';
let isModule = false;
let isScript = true;
// Node 18 runs hooks around a test that darn has left out, and they may fail without it.
let hasUnwantedFailure = false;

const todoReason = (/** @type {unknown} */ todo) => (typeof todo === 'string' ? todo : 'todo');

/** @type {import('./node_test_api.cjs').Define} */
function defineTest({ name: title, options, body }) {
  const above = suites.getStore();
  if (above === null) return real.test(title, options, body);
  isScript = false;
  const key = name(file, [...(above ?? []), title]);
  journal.loaded(file);
  if (wantsTest(key) && options.todo) journal.skip(key, todoReason(options.todo));
  if (!wantsTest(key) || options.todo) return real.it(title, { ...options, skip: true }, body);
  open.set(key, 'waiting');
  return real.it(title, options, async (/** @type {unknown} */ context) => {
    // The results so far must be out before this test can block the process.
    await setImmediate();
    await adoptFor(path, isModule);
    open.set(key, 'started');
    journal.start((latest = key), options.timeout);
    return body && suites.run(null, () => callBody(body, context, context));
  });
}

/** @type {import('./node_test_api.cjs').Define} */
function defineSuite({ name: title, options, body }) {
  const above = suites.getStore();
  const titles = above === null ? null : [...(above ?? []), title];
  isScript = false;
  const skip = options.skip || options.todo;
  return real.describe(title, { ...options, skip }, (/** @type {unknown} */ context) =>
    suites.run(titles, () => body?.call(context, context)),
  );
}

/**
 * @param {string} key
 * @param {any} result
 */
function reportTest(key, { skip, todo, details: { error } }) {
  hasUnwantedFailure ||= error?.failureType === 'hookFailed' && !wantsTest(key);
  // A test that never settles takes those after it along, and they get another process.
  if (!open.has(key) || (open.get(key) === 'waiting' && error?.failureType === 'cancelledByParent'))
    return;
  open.delete(key);
  if (skip !== undefined || todo !== undefined) journal.skip(key, skip ?? todoReason(todo));
  else if (error) journal.fail(key, error.cause ?? error);
  else journal.pass(key);
}

/**
 * @param {string[]} titles
 * @param {any} error
 */
function reportSuite(titles, error) {
  if (error?.failureType === 'testCodeFailure') journal.broken(file, error.cause ?? error);
  if (error?.failureType !== 'hookFailed') return;
  const prefix = `${newNamer()(file, titles)} > `;
  const left = [...open.keys()].filter((key) => key.startsWith(prefix));
  for (const key of left.length > 0 ? left : [latest]) {
    open.delete(key);
    journal.fail(key, error.cause ?? error);
  }
}

/** @param {AsyncIterable<{type: string, data: any}>} events */
async function* report(events) {
  const nameAgain = newNamer();
  /** @type {string[]} */
  const titles = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') titles[data.nesting] = data.name;
    if (type === 'test:diagnostic' && /asynchronous activity/.test(data.message) && latest)
      journal.fail(latest, data.message);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const own = [...titles.slice(0, data.nesting), data.name];
    // The failure of a hook outside any suite comes under the name of the file.
    if (data.details.type === 'suite' || data.name === path) reportSuite(own, data.details.error);
    else reportTest(nameAgain(file, own), data);
  }
  if (process.exitCode && open.size === 0 && !journal.hasFailure() && !hasUnwantedFailure)
    journal.stray(`the file's process exited with status ${process.exitCode}`);
  // Those that the harness has filtered out get no event.
  if (!latest || process.exitCode !== 1) open.clear();
  exit(open.size > 0 ? 1 : 0);
  yield '';
}

if (isMainThread) {
  process.execArgv = process.execArgv.filter((flag) => !flag.includes(__filename));
  replaceApi(defineTest, defineSuite);
  isModule = prepareFor(path);
  process.on('exit', (code) => {
    if (open.size > 0) process.exitCode = 1;
    // To Node, a file that defines no test is one test.
    else if (isScript && code === 0) journal.pass(file);
  });
}

module.exports = report;
