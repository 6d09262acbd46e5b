// The worker for node:test. Its harness runs a test only once, so this collects the definitions,
// and node_test_context.cjs runs them.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');
const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { parseArgs } = require('node:util');
const { rememberClock } = require('./attempt.cjs');
const modules = require('./modules.cjs');
const { real, VARIANTS, replaceApi, prepareFor } = require('./node_test_api.cjs');
const { settings, rememberSettings } = require('./node_test_assert.cjs');
const { HOOKS, SuiteContext, TestRun } = require('./node_test_context.cjs');
const { noHooks, hasUnknownOption } = require('./node_test_context.cjs');
const { isScript, servedScript } = require('./node_test_script.cjs');
const { newNamer, placeOf } = require('./plan.cjs');
const { adoptFor } = require('./properties.cjs');
const { serve } = require('./serve.cjs');

/**
 * @typedef {import('./node_test_api.cjs').Definition} Definition
 * @typedef {import('./node_test_context.cjs').Hooks} Hooks
 */

/** A suite, or the top level of a file. */
class Suite {
  hooks = noHooks();
  /** It uses what the worker lacks, so its tests are not judged. */
  hasAbstained = false;

  /**
   * @param {string[]} titles
   * @param {string} path
   * @param {Suite[]} outer Outermost first.
   */
  constructor(titles, path, outer) {
    this.titles = titles;
    this.path = path;
    /** @type {Suite[]} */
    this.chain = [...outer, this];
    this.context = new SuiteContext(this);
  }

  abstain() {
    // A hook or a test may use the context of its suite.
    TestRun.current?.abstain();
    this.hasAbstained ||= !TestRun.current;
  }
}

/** @type {AsyncLocalStorage<Suite>} */
const openSuite = new AsyncLocalStorage();
/** @type {{root: Suite, tests: [Definition, Suite][], suites: Promise<unknown>[]}} */
let collected;

const currentSuite = () => openSuite.getStore() ?? collected.root;
const restoreDefaults = rememberSettings();

/** @type {import('./node_test_api.cjs').Define} */
function defineTest(definition) {
  if (TestRun.current) return TestRun.current.addSubtest(definition);
  collected.tests.push([definition, currentSuite()]);
  return Promise.resolve();
}

/** @type {import('./node_test_api.cjs').Define} */
function defineSuite(definition) {
  if (TestRun.current) return TestRun.current.addSubtest(definition);
  const { name, options, body } = definition;
  if (options.skip || options.todo) return Promise.resolve();
  const { titles, path, chain } = currentSuite();
  const suite = new Suite([...titles, name], path, chain);
  if (hasUnknownOption(options)) suite.abstain();
  const defined = openSuite.run(suite, async () => body?.call(suite.context, suite.context));
  collected.suites.push(defined);
  return defined;
}

/**
 * @param {Definition} definition
 * @param {Suite} suite
 * @param {() => void} restoreSettings
 * @returns {import('./serve.cjs').Test}
 */
function servedTest({ name, options, body = () => {} }, { titles, path, chain }, restoreSettings) {
  const restoreClock = rememberClock();
  const around = chain.map((suite) => suite.hooks);
  return {
    isSkipped: Boolean(options.skip || options.todo),
    async run(attempt) {
      if (chain.some((suite) => suite.hasAbstained)) attempt.abstain();
      restoreSettings();
      await new TestRun([...titles, name], path, attempt).run(around, body, options);
      restoreClock();
    },
  };
}

let hasImports = false;

/**
 * Each file gets modules of its own, as it would in a process of its own.
 * @param {string} file
 */
async function load(file) {
  const { path } = placeOf(file);
  const isModule = prepareFor(path);
  hasImports ||= isModule;
  if (isScript(path)) return { tests: new Map([[file, servedScript(path, isModule)]]) };
  modules.forgetModules();
  restoreDefaults();
  TestRun.current = undefined;
  collected = { root: new Suite([], path, []), tests: [], suites: [] };
  await (isModule ? import(pathToFileURL(path).href) : require(path));
  for (const suite of collected.suites) await suite;
  // It slows every promise down while it is on.
  openSuite.disable();
  await adoptFor(path, isModule);
  const name = newNamer();
  const restoreSettings = rememberSettings();
  const tests = new Map();
  for (const [test, suite] of collected.tests)
    tests.set(name(file, [...suite.titles, test.name]), servedTest(test, suite, restoreSettings));
  return { tests };
}

/** The members of node:test besides those that define tests and suites. */
function otherMembers() {
  /** @type {Record<string, unknown>} */
  const members = {
    ...settings,
    getTestContext: () => (TestRun.current ?? openSuite.getStore())?.context,
  };
  for (const hook of HOOKS)
    members[hook] = (/** @type {Function} */ body) => {
      const context = /** @type {any} */ (TestRun.current?.context);
      if (context) context[hook](body);
      else currentSuite().hooks[hook].push(body);
    };
  const kept = ['mock', 'run', 'test', 'it', 'describe', 'suite', ...VARIANTS];
  // The real function would act on a harness that runs none of these tests.
  for (const name of Object.keys(real).filter((each) => !kept.includes(each)))
    members[name] ??= new Proxy(Object(real[name]), {
      apply: () => currentSuite().abstain(),
      get: (member, key) => (currentSuite().abstain(), member[key]),
    });
  return members;
}

/** Node's harness would do this before its first test. */
async function setUpGlobally() {
  const flag = 'test-global-setup';
  const options = { [flag]: /** @type {const} */ ({ type: 'string' }) };
  const path = parseArgs({ args: process.execArgv, options, strict: false }).values[flag];
  if (path) await (await import(pathToFileURL(resolve(String(path))).href)).globalSetup?.();
}

replaceApi(defineTest, defineSuite, otherMembers());
setUpGlobally().then(() => {
  modules.pinModules();
  serve({ load, reloads: () => modules.canForgetModules(hasImports) });
});
