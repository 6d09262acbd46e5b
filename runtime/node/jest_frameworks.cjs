// One view of the tests that jest-circus (the default from Jest 27) or jest-jasmine2 has collected.
'use strict';

const { isGeneratorFunction } = require('node:util').types;
const { newNamer, wantsTest } = require('./plan.cjs');

const HOOKS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'];

/**
 * @typedef {import('./attempt.cjs').Level} Level
 * @typedef {import('./attempt.cjs').Step} Step
 * @typedef {typeof import('./journal.cjs')} Journal
 *
 * @typedef {object} Spec
 * @property {string} key
 * @property {string} fullName By which its snapshots are stored.
 * @property {boolean} isSkipped
 * @property {Function} body
 * @property {(stepOf: (hook: Function) => Step) => Level[]} levels
 * @property {any} node The framework's own.
 * @property {any[]} suites The framework's own, outermost first.
 *
 * @typedef {object} Collection
 * @property {Spec[]} specs
 * @property {(load: () => void) => Spec[]} collectAgain Forgets the file's tests, and has `load`
 *   define them anew. Only for a file that was loaded by `requireModule`.
 * @property {(journal: Journal) => void} report Leaves out the unwanted tests; reports the others.
 *
 * @typedef {object} Reading How to read one framework's tree.
 * @property {(node: any) => string} title
 * @property {(node: any) => boolean} isSkipped
 * @property {(node: any) => Function} body
 * @property {(suite: any, hook: string) => {fn: Function}[]} hooks
 */

/** @type {Reading} */
const CIRCUS = {
  title: (node) => node.name,
  isSkipped: (node) => node.mode === 'skip' || node.mode === 'todo',
  body: (node) => (node.failing ? () => mustFail(node.fn) : node.fn),
  hooks: (suite, hook) => suite.hooks.filter((/** @type {any} */ { type }) => type === hook),
};

/** @type {Reading} */
const JASMINE = {
  title: (node) => node.description,
  isSkipped: (node) => Boolean(node.markedPending || node.markedTodo || node.disabled),
  body: (node) => node.queueableFn.fn,
  // It keeps the hooks that run before each test in reverse.
  hooks: (suite, hook) =>
    hook === 'beforeEach' ? [...suite.beforeFns].reverse() : suite[`${hook.replace('Each', '')}Fns`],
};

/** @param {Function} body */
async function mustFail(body) {
  try {
    await body();
  } catch {
    return;
  }
  throw new Error('the test was supposed to fail');
}

/**
 * @param {string} file
 * @param {any} root
 * @param {Reading} reading
 */
function specsOf(file, root, reading) {
  const name = newNamer();
  /** @type {(node: any, suites: any[]) => Spec[]} */
  const visit = (node, suites) => {
    if (node.children)
      return [...node.children].flatMap((child) => visit(child, [...suites, node]));
    const titles = [...suites.slice(1), node].map(reading.title);
    /** @type {(suite: any, stepOf: (hook: Function) => Step) => any} */
    const levelOf = (suite, stepOf) =>
      Object.fromEntries(
        HOOKS.map((hook) => [hook, Array.from(reading.hooks(suite, hook), ({ fn }) => stepOf(fn))]),
      );
    const isSkipped = [...suites, node].some(reading.isSkipped);
    /** @type {Spec['levels']} */
    const levels = (stepOf) => suites.map((suite) => levelOf(suite, stepOf));
    const [key, fullName, body] = [name(file, titles), titles.join(' '), reading.body(node)];
    return [{ key, fullName, isSkipped, body, levels, node, suites }];
  };
  return visit(root, []);
}

/**
 * The tests to run. Those that are wanted but skipped are reported.
 * @param {Spec[]} specs
 * @param {Journal} journal
 */
function wantedOf(specs, journal) {
  const wanted = specs.filter((spec) => wantsTest(spec.key));
  for (const { key, node, isSkipped } of wanted)
    if (isSkipped) journal.skip(key, (node.mode === 'todo' || node.markedTodo) && 'todo');
  return wanted.filter((spec) => !spec.isSkipped);
}

/**
 * @param {Spec[]} specs
 * @param {any} state
 * @param {Journal} journal
 * @returns {(event: any) => void}
 */
function circusReporter(specs, state, journal) {
  const wanted = new Map(wantedOf(specs, journal).map((spec) => [spec.node, spec]));
  for (const { node } of specs) if (!wanted.has(node)) node.mode = 'skip';
  const errorOf = (/** @type {any} */ error) => (Array.isArray(error) ? (error[0] ?? error[1]) : error);
  /** @type {(spec: Spec, timed: any) => void} */
  const start = ({ key }, { timeout }) => journal.start(key, timeout || state.testTimeout);
  // Before version 30, concurrent tests start with no event.
  for (const [test, spec] of wanted) {
    const { fn } = test;
    if (test.concurrent && fn.length === 0 && !isGeneratorFunction(fn))
      test.fn = function () {
        start(spec, test);
        return fn.call(this);
      };
  }
  /** @type {Spec | undefined} The test for which a hook of a suite runs. */
  let latest;
  const passed = new Set();
  let blamed = 0;
  return ({ name, test, hook, error }) => {
    if (name === 'hook_start' && hook.type === 'beforeAll')
      latest = [...wanted.values()].find(({ suites }) => suites.includes(hook.parent)) ?? latest;
    if (name === 'teardown') {
      // An error may reach a test after it is done.
      for (const { key, node } of passed)
        if (node.errors.length > 0) journal.fail(key, errorOf(node.errors[0]));
      if (state.unhandledErrors.length > blamed) journal.stray(errorOf(state.unhandledErrors[0]));
    }
    const spec = test ? wanted.get(test) : latest;
    if (!spec) return;
    if (name === 'hook_start' || name === 'test_fn_start') start((latest = spec), hook ?? test);
    else if (name === 'test_skip') journal.skip(spec.key);
    else if (name === 'test_done' && test.errors.length > 0)
      journal.fail(spec.key, errorOf(test.errors[0]));
    else if (name === 'test_done') {
      passed.add(spec);
      journal.pass(spec.key);
    } else if (name === 'hook_failure' && hook.type === 'afterAll') {
      blamed++;
      journal.fail(spec.key, error);
    }
  };
}

/**
 * @param {Spec[]} specs
 * @param {any} jasmine
 * @param {Journal} journal
 */
function jasmineReporter(specs, jasmine, journal) {
  const wanted = new Map(wantedOf(specs, journal).map((spec) => [spec.node.id, spec]));
  for (const { node } of specs) if (!wanted.has(node.id)) node.disable();
  /** @type {(spec: Spec | undefined) => void} */
  const start = (spec) =>
    spec && journal.start(spec.key, spec.node.queueableFn.timeout());
  start([...wanted.values()][0]);
  jasmine.getEnv().addReporter({
    suiteStarted: (/** @type {any} */ { id }) =>
      start([...wanted.values()].find(({ suites }) => suites.some((suite) => suite.id === id))),
    specStarted: (/** @type {any} */ { id }) => start(wanted.get(id)),
    specDone(/** @type {any} */ { id, status, failedExpectations }) {
      const key = wanted.get(id)?.key;
      if (key && status === 'failed') journal.fail(key, failedExpectations[0]);
      else if (key) (status === 'passed' ? journal.pass : journal.skip)(key);
    },
  });
}

/**
 * Gives a function that takes from a suite all tests and hooks that it gets from now on.
 * @param {any} suite
 */
function rememberSuite(suite) {
  const lists = Object.values(suite).filter((member) => Array.isArray(member));
  const saved = lists.map((list) => [...list]);
  return () => lists.forEach((list, i) => list.splice(0, Infinity, ...saved[i]));
}

/**
 * Calls `collected` when a file's tests are about to run. They run once its promise is fulfilled.
 * @param {string} file
 * @param {any} environment
 * @param {any} runtime
 * @param {(collection: Collection) => Promise<void>} collected
 * @returns {() => void} To be called just before the test file loads.
 */
function onceCollected(file, environment, runtime, collected) {
  /** @type {any} */
  let circus;
  let restoreRoot = () => {};
  const rootOf = () => circus?.rootDescribeBlock ?? environment.global.jasmine.getEnv().topSuite();
  /** @type {Collection['collectAgain']} */
  const collectAgain = (load) => {
    restoreRoot();
    if (circus) Object.assign(circus, { hasStarted: false, currentDescribeBlock: rootOf() });
    load();
    return specsOf(file, rootOf(), circus ? CIRCUS : JASMINE);
  };
  const handleTestEvent = environment.handleTestEvent?.bind(environment);
  /** @type {((event: any) => void) | undefined} */
  let reporter;
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    const handled = handleTestEvent?.(event, state);
    circus = state;
    reporter?.(event);
    if (event.name !== 'run_start') return handled;
    const specs = specsOf(file, state.rootDescribeBlock, CIRCUS);
    const report = (/** @type {Journal} */ journal) =>
      void (reporter = circusReporter(specs, state, journal));
    return Promise.resolve(handled).then(() => collected({ specs, collectAgain, report }));
  };

  // Jasmine offers no such event, but loads more of itself after it has defined its global.
  const { requireInternalModule } = runtime;
  runtime.requireInternalModule = (/** @type {unknown[]} */ ...parameters) => {
    const { jasmine } = environment.global;
    if (jasmine?.getEnv) {
      runtime.requireInternalModule = requireInternalModule;
      const env = jasmine.getEnv();
      const { execute } = env;
      env.execute = async () => {
        const specs = specsOf(file, env.topSuite(), JASMINE);
        const report = (/** @type {Journal} */ journal) => jasmineReporter(specs, jasmine, journal);
        await collected({ specs, collectAgain, report });
        return execute.call(env);
      };
    }
    return requireInternalModule.apply(runtime, parameters);
  };
  return () => void (restoreRoot = rememberSuite(rootOf()));
}

module.exports = { onceCollected };
