// Runs one test of node:test in a worker, and gives it a copy of Node's `t`. The worker abstains
// from judging a test that uses a member or an option which the copy lacks.
'use strict';

const { equal } = require('node:assert');
const { setTimeout, clearTimeout } = require('node:timers');
const { callBody } = require('./attempt.cjs');
const { real, definitionOf } = require('./node_test_api.cjs');
const { assertions } = require('./node_test_assert.cjs');

const HOOKS = ['before', 'beforeEach', 'afterEach', 'after'];
const KNOWN_OPTIONS = new Set('concurrency only plan signal skip tags timeout todo'.split(' '));
// Promises, JSON and inspection look for these on any object.
const PROBED_NAMES = new Set('then toJSON inspect href'.split(' '));

/**
 * @typedef {import('./attempt.cjs').Attempt} Attempt
 * @typedef {import('./node_test_api.cjs').Definition} Definition
 * @typedef {Record<string, Function[]>} Hooks
 *
 * @typedef {object} Scope A suite, or a test that is running.
 * @property {string[]} titles
 * @property {string} path
 * @property {() => void} abstain
 */

/** @returns {Hooks} */
const noHooks = () => Object.fromEntries(HOOKS.map((hook) => [hook, []]));

/** @param {Record<string, unknown>} options */
function hasUnknownOption(options) {
  return Object.entries(options).some(([name, value]) => value && !KNOWN_OPTIONS.has(name));
}

/**
 * Stands for a member that is lacking. It lets the test go on, and calls the functions that it is
 * given, so that the code which the test reaches is still seen.
 * @type {any}
 */
const placeholder = new Proxy(() => {}, {
  get: (target, name) => (isMemberName(name) ? placeholder : Reflect.get(target, name)),
  apply(_target, _self, parameters) {
    for (const parameter of parameters)
      if (typeof parameter === 'function' && parameter !== placeholder) parameter(placeholder);
    return placeholder;
  },
});

/** @param {string | symbol} name */
function isMemberName(name) {
  return typeof name === 'string' && !PROBED_NAMES.has(name) && !(name in Object.prototype);
}

/** What a suite's function gets, and the start of what a test's does. */
class SuiteContext {
  #scope;

  /** @param {Scope} scope */
  constructor(scope) {
    this.#scope = scope;
    this.name = scope.titles.at(-1);
    this.fullName = scope.titles.join(' > ');
    this.filePath = scope.path;
    this.attempt = 0;
  }

  diagnostic() {}

  log() {}

  static {
    /** @type {ProxyHandler<object>['get']} */
    const get = (target, name, context) => {
      if (!isMemberName(name) || !(#scope in context)) return Reflect.get(target, name, context);
      context.#scope.abstain();
      return placeholder;
    };
    Object.setPrototypeOf(this.prototype, new Proxy({}, { get }));
  }
}

/** What a test gets as `t`. */
class TestContext extends SuiteContext {
  #run;

  /** @param {TestRun} run */
  constructor(run) {
    super(run);
    this.#run = run;
    this.mock = run.mock;
    this.workerId = 1;
  }

  get signal() {
    return (this.#run.aborter ??= new AbortController()).signal;
  }

  get passed() {
    return this.#run.isOver && !this.#run.attempt.hasFailed;
  }

  get error() {
    return this.#run.attempt.error ?? null;
  }

  get assert() {
    const run = this.#run;
    /** @type {(assertion: Function) => Function} */
    const counted =
      (assertion) =>
      (/** @type {unknown[]} */ ...parameters) => {
        run.countStep();
        return assertion.apply(this, parameters);
      };
    return new Proxy(assertions, {
      get(all, name) {
        if (!isMemberName(name)) return undefined;
        if (name in all) return counted(Reflect.get(all, name));
        run.abstain();
        return placeholder;
      },
    });
  }

  /** @type {(count: number, options?: {wait?: boolean | number}) => void} */
  plan(count, options) {
    this.#run.plan = { left: count, waits: Boolean(options?.wait) };
  }

  // A test that a candidate makes skip itself has not passed, but a subtest may well do so.
  skip() {
    if (!this.#run.parent) this.#run.attempt.fail('the test was skipped');
  }

  // Node disregards the failure of such a subtest.
  todo() {
    if (this.#run.parent) this.#run.abstain();
    else this.skip();
  }

  /** @param {boolean} isOn */
  runOnly(isOn) {
    if (isOn) this.#run.abstain();
  }

  /** @param {any[]} parameters */
  test(...parameters) {
    return this.#run.addSubtest(definitionOf(parameters));
  }

  /** @param {Function} body It starts at once, and the next subtest waits for it. */
  before(body) {
    const run = this.#run;
    const started = run.attempt.perform(() => callBody(body, this, this));
    run.subtests = Promise.all([run.subtests, started]);
  }

  /** @param {Function} body */
  beforeEach(body) {
    this.#run.hooks.beforeEach.push(body);
  }

  /** @param {Function} body */
  afterEach(body) {
    this.#run.hooks.afterEach.push(body);
  }

  /** @param {Function} body */
  after(body) {
    this.#run.hooks.after.push(body);
  }

  /**
   * @param {() => unknown} condition It is tried until it does not throw.
   * @param {{interval?: number, timeout?: number}} [options]
   */
  waitFor(condition, { interval = 50, timeout = 1000 } = {}) {
    const { timers } = this.#run.attempt;
    return new Promise((resolve, reject) => {
      let isLate = false;
      const limit = setTimeout(() => {
        isLate = true;
        reject(new Error('waitFor() timed out'));
      }, timeout);
      timers.push(limit);
      const poll = async () => {
        try {
          resolve(await condition());
          clearTimeout(limit);
        } catch {
          if (!isLate) timers.push(setTimeout(poll, interval));
        }
      };
      poll();
    });
  }
}

/** One run of a test or a subtest. */
class TestRun {
  /** @type {TestRun | undefined} The innermost one that is running. */
  static current;
  hooks = noHooks();
  /** @type {Hooks[]} Those of the suites and tests around it, outermost first. */
  #around = [];
  /** @type {Promise<unknown>} Subtests run one after another. */
  subtests = Promise.resolve();
  /** @type {{left: number, waits: boolean, onMet?: () => void} | undefined} */
  plan;
  /** @type {AbortController | undefined} */
  aborter;
  isOver = false;
  mock = new real.mock.constructor();

  /**
   * @param {string[]} titles
   * @param {string} path
   * @param {Attempt} attempt
   * @param {TestRun} [parent]
   */
  constructor(titles, path, attempt, parent) {
    this.titles = titles;
    this.path = path;
    this.attempt = attempt;
    this.parent = parent;
    this.context = new TestContext(this);
  }

  abstain() {
    this.attempt.abstain();
  }

  /** An assertion or a subtest. */
  countStep() {
    if (this.plan && --this.plan.left === 0) this.plan.onMet?.();
  }

  /** @param {Definition} definition */
  addSubtest({ name, options, body }) {
    this.countStep();
    if (options.skip || options.todo || !body) return this.subtests;
    const child = new TestRun([...this.titles, name], this.path, this.attempt, this);
    const around = [...this.#around, this.hooks].map((all) => ({ ...all, before: [], after: [] }));
    const start = () => (this.attempt.hasFailed ? undefined : child.run(around, body, options));
    return (this.subtests = this.subtests.then(start));
  }

  async #checkPlan() {
    const { plan } = this;
    if (plan?.waits && plan.left > 0) await new Promise((resolve) => (plan.onMet = () => resolve(0)));
    equal(plan?.left ?? 0, 0, 'the test did not keep to its plan');
  }

  /**
   * @param {Hooks[]} around Outermost first.
   * @param {Function} body
   * @param {any} options
   */
  async run(around, body, options) {
    const { context, attempt } = this;
    const stepOf = (/** @type {Function} */ each) => () => callBody(each, context, context);
    const levels = around.map((hooks) => ({
      beforeAll: hooks.before.map(stepOf),
      beforeEach: hooks.beforeEach.map(stepOf),
      afterEach: hooks.afterEach.map(stepOf),
      afterAll: hooks.after.map(stepOf),
    }));
    this.#around = around;
    TestRun.current = this;
    if (hasUnknownOption(options)) this.abstain();
    if (options.plan) context.plan(options.plan);
    await attempt.performTest(levels, async () => {
      await stepOf(body)();
      await this.subtests;
      if (this.plan) await this.#checkPlan();
      this.isOver = true;
    });
    for (const hook of this.hooks.after) await attempt.perform(stepOf(hook));
    this.aborter?.abort();
    this.mock.reset();
    if (TestRun.current === this || !this.parent) TestRun.current = this.parent;
  }
}

module.exports = { HOOKS, SuiteContext, TestRun, noHooks, hasUnknownOption };
