// The worker for node:test. Its harness runs a test only once, so this collects the definitions
// and runs them itself, with the real mocks and assertions.
'use strict';

const assert = require('node:assert');
const { AsyncLocalStorage } = require('node:async_hooks');
const { pathToFileURL } = require('node:url');
const { callBody, rememberClock } = require('./attempt.cjs');
const modules = require('./modules.cjs');
const { real, definitionOf, replaceApi, prepareFor } = require('./node_test_api.cjs');
const { newNamer, placeOf } = require('./plan.cjs');
const { adoptFor } = require('./properties.cjs');
const { serve } = require('./serve.cjs');

const HOOKS = ['before', 'beforeEach', 'afterEach', 'after'];

/**
 * @typedef {import('./attempt.cjs').Attempt} Attempt
 * @typedef {import('./node_test_api.cjs').Definition} Definition
 * @typedef {Record<string, Function[]>} Hooks
 * @typedef {{titles: string[], hooks: Hooks, parent?: Suite}} Suite
 */

/** @type {AsyncLocalStorage<Suite>} */
const openSuite = new AsyncLocalStorage();
/** @type {{root: Suite, tests: [Definition, Suite][], suites: Promise<unknown>[]}} */
let collected;
/** @type {any} The context of the test that is running. */
let running;

/** @returns {Hooks} */
const noHooks = () => Object.fromEntries(HOOKS.map((hook) => [hook, []]));
const currentSuite = () => openSuite.getStore() ?? collected.root;

/** What a test gets as `t`. */
class Context {
  hooks = noHooks();
  /** @type {Promise<unknown>} Subtests run one after another. */
  subtests = Promise.resolve();
  count = 0;
  /** @type {number | undefined} */
  planned;
  mock = new real.mock.constructor();

  /**
   * @param {string[]} titles
   * @param {Attempt} attempt
   */
  constructor(titles, attempt) {
    this.titles = titles;
    this.attempt = attempt;
    this.name = titles.at(-1);
    this.fullName = titles.join(' > ');
    for (const hook of HOOKS)
      Reflect.set(this, hook, (/** @type {Function} */ body) => this.hooks[hook].push(body));
  }

  get signal() {
    return new AbortController().signal;
  }

  get assert() {
    return new Proxy(assert, { get: (all, name) => (this.count++, Reflect.get(all, name)) });
  }

  /** @param {number} count */
  plan(count) {
    this.planned = count;
  }

  // A test that a candidate makes skip itself has not passed, but a subtest may well do so.
  skip() {
    if (this === running) this.attempt.fail('the test was skipped');
  }

  todo() {
    this.skip();
  }

  diagnostic() {}

  runOnly() {}

  /** @param {any[]} parameters */
  test(...parameters) {
    const { name, options, body } = definitionOf(parameters);
    this.count++;
    if (options.skip || options.todo || !body) return this.subtests;
    const child = new Context([...this.titles, name], this.attempt);
    const hooks = { ...this.hooks, before: this.hooks.before.splice(0), after: [] };
    return (this.subtests = this.subtests.then(() => child.run([hooks], body, options)));
  }

  /**
   * @param {Hooks[]} around Outermost first.
   * @param {Function} body
   * @param {any} options
   */
  async run(around, body, options) {
    const stepOf = (/** @type {Function} */ each) => () => callBody(each, this, this);
    const levels = around.map((hooks) => ({
      beforeAll: hooks.before.map(stepOf),
      beforeEach: hooks.beforeEach.map(stepOf),
      afterEach: hooks.afterEach.map(stepOf),
      afterAll: hooks.after.map(stepOf),
    }));
    this.planned = options.plan;
    await this.attempt.performTest(levels, async () => {
      await stepOf(body)();
      await this.subtests;
      assert.equal(this.count, this.planned ?? this.count, 'the test did not keep to its plan');
    });
    for (const hook of this.hooks.after) await this.attempt.perform(stepOf(hook));
    this.mock.reset();
  }
}

/** @type {import('./node_test_api.cjs').Define} */
function defineTest(definition) {
  if (running) return running.test(definition.name, definition.options, definition.body);
  collected.tests.push([definition, currentSuite()]);
  return Promise.resolve();
}

/** @type {import('./node_test_api.cjs').Define} */
function defineSuite({ name, options, body }) {
  if (options.skip || options.todo) return Promise.resolve();
  const parent = currentSuite();
  const suite = { titles: [...parent.titles, name], hooks: noHooks(), parent };
  const defined = openSuite.run(suite, async () => body?.({ name }));
  collected.suites.push(defined);
  return defined;
}

/**
 * @param {Suite | undefined} suite
 * @returns {Hooks[]}
 */
function hooksAround(suite) {
  return suite ? [...hooksAround(suite.parent), suite.hooks] : [];
}

/**
 * @param {Definition} definition
 * @param {Suite} suite
 * @returns {import('./serve.cjs').Test}
 */
function servedTest({ name, options, body = () => {} }, suite) {
  const restoreClock = rememberClock();
  return {
    isSkipped: Boolean(options.skip || options.todo),
    async run(attempt) {
      running = new Context([...suite.titles, name], attempt);
      await running.run(hooksAround(suite), body, options);
      running = undefined;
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
  modules.forgetModules();
  collected = { root: { titles: [], hooks: noHooks() }, tests: [], suites: [] };
  await (isModule ? import(pathToFileURL(path).href) : require(path));
  for (const suite of collected.suites) await suite;
  // It slows every promise down while it is on.
  openSuite.disable();
  await adoptFor(path, isModule);
  const name = newNamer();
  const tests = new Map();
  for (const [test, suite] of collected.tests)
    tests.set(name(file, [...suite.titles, test.name]), servedTest(test, suite));
  return { tests };
}

const addHook = (/** @type {string} */ hook) => (/** @type {Function} */ body) =>
  void (running ?? currentSuite()).hooks[hook].push(body);

replaceApi(defineTest, defineSuite, Object.fromEntries(HOOKS.map((hook) => [hook, addHook(hook)])));
modules.pinModules();
serve({ load, reloads: () => modules.canForgetModules(hasImports) });
