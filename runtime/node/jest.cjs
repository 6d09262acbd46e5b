// Preloaded into Jest's own command, from version 22 on. Jest reads the configuration, finds the
// files and makes a sandbox for each; this steps in where its framework has collected their tests.
// A worker keeps several files waiting at that point, each in its own sandbox.
'use strict';

const Module = require('node:module');
const { callBody, catchStrayErrors } = require('./attempt.cjs');
const { onceCollected } = require('./jest_frameworks.cjs');
const { spareBabel, rememberSandbox } = require('./jest_sandbox.cjs');
const { plan, awaitPlan, fileKey, placeOf, wantsFile } = require('./plan.cjs');
const properties = require('./properties.cjs');
const { install } = require('./switch.cjs');
const { followDate } = require('./timers.cjs');

const worker = plan.serves ? require('./serve.cjs') : undefined;
const journal = plan.serves ? undefined : require('./journal.cjs');

const MATCHERS = Symbol.for('$$jest-matchers-object');
const MOST_SPARE_SANDBOXES = 4;
const NO_SANDBOX = 'Jest could not set up its environment or its setupFiles';
const NO_TESTS = 'Jest requires at least one test in a file, and found no tests';

/**
 * @typedef {import('./jest_frameworks.cjs').Collection} Collection
 * @typedef {{environment: any, runtime: any, empty: () => boolean}} Sandbox See rememberSandbox.
 * @typedef {(test: any) => Promise<unknown>} RunFile Jest's own way to run one file.
 *
 * @typedef {object} Visitor
 * @property {string} file
 * @property {(collection: Collection, sandbox: Sandbox) => Promise<void>} collected
 * @property {(error: unknown) => void} failed
 * @property {Promise<never>} [released] Rejected when Jest is to drop the sandbox.
 */

/** @type {Visitor} Of the file that is starting. */
let visitor;
const wrappedFrameworks = new Set();

/** @param {any} test */
function projectOf({ context }) {
  const { displayName } = context.config;
  return String(displayName?.name ?? displayName ?? '');
}

/**
 * @param {any} runtime
 * @param {string} path
 */
async function adoptFastCheck(runtime, path) {
  const entry = properties.entryFor(path);
  if (!entry) return;
  if (runtime.unstable_shouldLoadAsEsm?.(path)) {
    const imported = await runtime.unstable_importModule(properties.moduleBeside(entry));
    properties.adopt(imported.namespace);
  } else {
    properties.adopt(runtime.requireModule(path, 'fast-check'));
  }
}

/**
 * @param {any} config
 * @param {Sandbox} sandbox
 * @param {string} path Of the test file.
 * @param {() => void} beforeFile
 */
function prepareToServe(config, sandbox, path, beforeFile) {
  const { environment, runtime } = sandbox;
  install(environment.global);
  followDate(environment.global);
  spareBabel(config, runtime);
  const { requireModule } = runtime;
  runtime.requireModule = (/** @type {unknown[]} */ ...parameters) => {
    if (parameters.length === 1 && parameters[0] === path) {
      runtime.requireModule = requireModule;
      beforeFile();
      sandbox.empty = rememberSandbox(config, environment, runtime, path);
    }
    return requireModule.apply(runtime, parameters);
  };
}

/** @param {string} path Of jest-circus or jest-jasmine2. */
function wrapFramework(path) {
  if (wrappedFrameworks.has(path)) return;
  wrappedFrameworks.add(path);
  const exported = require(path);
  const framework = exported.default ?? exported;
  /** @type {any} */ (require.cache[require.resolve(path)]).exports = async (
    /** @type {any[]} */ ...parameters
  ) => {
    const [, config, environment, runtime, testPath] = parameters;
    const { file, collected, failed, released } = visitor;
    const sandbox = { environment, runtime, empty: () => false };
    const beforeFile = onceCollected(file, environment, runtime, async (collection) => {
      await adoptFastCheck(runtime, testPath);
      await collected(collection, sandbox);
    });
    if (worker) prepareToServe(config, sandbox, testPath, beforeFile);
    try {
      return await Promise.race([framework(...parameters), released ?? new Promise(() => {})]);
    } catch (error) {
      failed(error);
      throw error;
    }
  };
}

/**
 * Loads what Jest itself would for its first file, unless that is the project's own code.
 * @param {any} config
 */
function loadTools({ testEnvironment, testRunner, transform }) {
  const transformers = (transform ?? []).map((/** @type {string[]} */ [, path]) => path);
  for (const path of [testEnvironment, testRunner, ...transformers]) {
    try {
      if (path.includes('/node_modules/')) require(path);
    } catch {
      // Jest reports it, or imports it as an ES module.
    }
  }
}

/**
 * @param {any[]} tests
 * @param {RunFile} runFile
 * @param {typeof import('./journal.cjs')} events
 */
async function runPlainly(tests, runFile, events) {
  if (plan.next && tests.length > 0) loadTools(tests[0].context.config);
  awaitPlan();
  for (const test of tests.filter((each) => wantsFile(each.path, projectOf(each)))) {
    const file = fileKey(test.path, projectOf(test));
    let hasStarted = false;
    visitor = {
      file,
      async collected(collection) {
        hasStarted = true;
        if (collection.specs.length > 0) events.loaded(file);
        else events.broken(file, NO_TESTS);
        collection.report(events);
      },
      failed(error) {
        events.broken(file, error);
        hasStarted = true;
      },
    };
    events.load(file);
    await runFile(test);
    if (!hasStarted) visitor.failed(NO_SANDBOX);
    events.close(file);
  }
  events.finish();
}

/**
 * @param {any} state Of `expect`.
 * @param {string} currentTestName
 */
function resetExpectations(state, currentTestName) {
  Object.assign(state, {
    currentTestName,
    assertionCalls: 0,
    expectedAssertionsNumber: null,
    isExpectingAssertions: false,
    suppressedErrors: [],
  });
  state.snapshotState?._counters.clear();
  state.snapshotState?._inlineSnapshots?.splice(0);
}

/** @param {any} state */
function checkExpectations({ assertionCalls, expectedAssertionsNumber, ...state }) {
  if (state.suppressedErrors.length > 0) throw state.suppressedErrors[0];
  if (
    assertionCalls !== (expectedAssertionsNumber ?? assertionCalls) ||
    (state.isExpectingAssertions && assertionCalls === 0)
  )
    throw new Error('the test did not make the assertions that it announced');
}

/**
 * @param {import('./jest_frameworks.cjs').Spec} spec
 * @param {Sandbox} sandbox
 * @returns {import('./serve.cjs').Test}
 */
function servedTest(spec, { environment, runtime }) {
  const { global } = environment;
  const { setTimeout } = global;
  return {
    isSkipped: spec.isSkipped,
    async run(attempt) {
      const self = {};
      const stepOf = (/** @type {Function} */ body) => () => callBody(body, self);
      if (!attempt.followsLoad) runtime.clearAllMocks();
      resetExpectations(global[MATCHERS].state, spec.fullName);
      await attempt.performTest(spec.levels(stepOf), stepOf(spec.body));
      attempt.perform(() => checkExpectations(global[MATCHERS].state));
      if (global.setTimeout === setTimeout) return;
      environment.fakeTimersModern?.useRealTimers();
      environment.fakeTimers.useRealTimers();
      global.setTimeout = setTimeout;
    },
  };
}

/**
 * ts-jest checks the types of the whole program, which for switched code is slow and tells nothing.
 * @param {any} test
 */
function withoutTypeChecks(test) {
  const { config } = test.context;
  const isTsJest = (/** @type {any[]} */ [, path]) => path.includes('/ts-jest/');
  if (!config.transform?.some(isTsJest)) return test;
  const unchecked = { isolatedModules: true, diagnostics: false };
  // Its options moved from the globals to the transform in version 29, which still reads both.
  const globals = { ...config.globals, 'ts-jest': { ...config.globals['ts-jest'], ...unchecked } };
  const transform = config.transform.map((/** @type {any[]} */ entry) =>
    isTsJest(entry) ? [entry[0], entry[1], { ...entry[2], ...unchecked }] : entry,
  );
  return { ...test, context: { ...test.context, config: { ...config, globals, transform } } };
}

/**
 * @param {any[]} tests
 * @param {RunFile} runFile
 * @returns {import('./serve.cjs').Host}
 */
function newHost(tests, runFile) {
  /** @type {Set<Promise<unknown>>} */
  const closing = new Set();
  /**
   * @typedef {{collection: Collection, sandbox: Sandbox, close: () => void}} Opened
   * @type {Map<string, Opened>} Those that were released, by file; the oldest is first.
   */
  const spare = new Map();

  /** @param {string} file */
  function closeSpare(file) {
    spare.get(file)?.close();
    spare.delete(file);
  }

  /** @type {(file: string) => Promise<Opened>} */
  const open = (file) =>
    new Promise((resolve, reject) => {
      const { path, project } = placeOf(file);
      let drop = () => {};
      visitor = {
        file,
        failed: reject,
        released: new Promise((_, fail) => (drop = () => fail(new Error('released')))),
        collected(collection, sandbox) {
          resolve({ collection, sandbox, close: () => (drop(), closing.add(running)) });
          return new Promise(() => {});
        },
      };
      const test = tests.find((each) => each.path === path && projectOf(each) === project);
      const running = runFile(withoutTypeChecks(test)).finally(() => reject(new Error(NO_SANDBOX)));
    });

  /**
   * Loads a file again in its spare sandbox. What fails there gets a new one, which says why.
   * @param {string} file
   */
  async function reopen(file) {
    const [opened, { path }] = [spare.get(file), placeOf(file)];
    try {
      if (!opened?.sandbox.empty()) return undefined;
      const { collection, sandbox } = opened;
      collection.specs = collection.collectAgain(() => sandbox.runtime.requireModule(path));
      await adoptFastCheck(sandbox.runtime, path);
      spare.delete(file);
      return opened;
    } catch {
      return undefined;
    } finally {
      closeSpare(file);
    }
  }

  /** @param {string} file */
  async function openAnew(file) {
    await Promise.allSettled(closing);
    closing.clear();
    return open(file).finally(catchStrayErrors);
  }

  return {
    async load(file) {
      const opened = (await reopen(file)) ?? (await openAnew(file));
      const { collection, sandbox } = opened;
      return {
        tests: new Map(collection.specs.map((spec) => [spec.key, servedTest(spec, sandbox)])),
        global: sandbox.environment.global,
        release() {
          spare.set(file, opened);
          if (spare.size > MOST_SPARE_SANDBOXES) closeSpare([...spare.keys()][0]);
        },
      };
    },
    // A sandbox holds on to the text of what it has loaded.
    renew: () => [...spare.keys()].forEach(closeSpare),
  };
}

/** @param {any} prototype Of the class that jest-runner exports. */
function takeOver(prototype) {
  const { runTests } = prototype;
  prototype.runTests = function (/** @type {any[]} */ tests, /** @type {unknown[]} */ ...rest) {
    /** @type {RunFile} */
    const runFile = (test) => {
      wrapFramework(test.context.config.testRunner);
      return runTests.call(this, [test], ...rest);
    };
    // Jest's own order depends on how long the files took before.
    const sorted = [...tests].sort((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)));
    if (journal && this._globalConfig?.globalTeardown)
      process.on('exit', (code) => {
        if (code !== 0 && !journal.hasFailure()) journal.stray('Jest failed after the last test');
      });
    return journal ? runPlainly(sorted, runFile, journal) : worker?.serve(newHost(sorted, runFile));
  };
}

const loader = /** @type {any} */ (Module);
const { _load } = loader;
loader._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
  const exported = _load.call(this, request, ...rest);
  if (/(^|\/)jest-runner(\/build\/index\.js)?$/.test(request)) {
    loader._load = _load;
    takeOver((exported.default ?? exported).prototype);
  }
  return exported;
};
