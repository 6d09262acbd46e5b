// Extends Vitest's runner, in the process that runs the tests. A worker never lets it start on its
// file: it collects files itself, and has Vitest run a copy of one that holds a single test.
'use strict';

const { existsSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname, join, relative } = require('node:path');
const { pathToFileURL } = require('node:url');
const { plan, awaitPlan, invocation, fileKey, fileOf } = require('./plan.cjs');
const { newNamer, placeOf, textOf, wantsTest } = require('./plan.cjs');
const { adoptFor } = require('./properties.cjs');

const worker = plan.serves ? require('./serve.cjs') : undefined;
const journal = plan.serves ? undefined : require('./journal.cjs');

const folder = plan.invocations[invocation].runner;
const importFile = (/** @type {string} */ path) => import(pathToFileURL(path).href);
const workerState = () => Reflect.get(globalThis, '__vitest_worker__');
// These change what all files of the process share.
const SHARED_CHANGES = /\b(vi|vitest)\s*\.\s*(mock|doMock|stub|spyOn|useFake|setSystem|resetModules)/;

/**
 * Has vitest_main.cjs read the plan again. It does so before it answers any later request.
 * @param {string} [taken] The key of a file that this process runs in place of its own.
 */
function announcePlan(taken = '') {
  workerState().rpc.onUserConsoleLog({ type: 'stdout', content: '', darnTakes: taken });
}

/**
 * From Vitest 4 on, a process fetches a module's code only while it has none.
 * @param {string[]} paths
 * @param {string} [taken] As for announcePlan.
 */
function renew(paths, taken) {
  announcePlan(taken);
  for (const path of paths)
    for (const module of workerState().evaluatedModules?.getModulesByFile(path) ?? [])
      module.meta = undefined;
}

/**
 * Fetches the code of a module and of all that it imports, and runs none of it. It gives up once
 * the real plan has come.
 * @param {any} moduleRunner
 * @param {string} url
 * @param {Set<string>} seen
 * @param {string} [importer]
 */
async function fetchAhead(moduleRunner, url, seen, importer) {
  if (seen.has(url) || !url.startsWith('/') || url.includes('/node_modules/')) return;
  if (existsSync(String(plan.next))) return;
  seen.add(url);
  const module = await moduleRunner.fetchModule(url, importer).catch(() => undefined);
  for (const [, next] of module?.meta?.code?.matchAll(/__vite_ssr_import__\("([^"]+)"/g) ?? [])
    await fetchAhead(moduleRunner, next, seen, module.file);
}

// From Vitest 5 on, a process asks once for all code that is transformed by then, and never for a
// newer version of it. In a worker, and in a runner that was started ahead, files change later.
if (plan.serves || plan.next)
  workerState().rpc = new Proxy(workerState().rpc, {
    get: (rpc, name) => (name === 'fetchWarmModules' ? async () => null : rpc[name]),
  });

/**
 * Vitest has wrapped these to tell its main process, which need not know.
 * @param {any} runner
 */
function keepFromMain(runner) {
  for (const name of ['onTaskUpdate', 'onCollectStart', 'onCollected', 'onAfterRunFiles'])
    runner[name] = Object.getPrototypeOf(runner)[name];
}

/** @param {string} path */
function urlOf(path) {
  return `/${relative(workerState().config.root, path)}`;
}

/** @param {string} path */
function keyOfFile(path) {
  const { config, environment } = workerState();
  return fileKey(path, config.name ?? '', environment.name);
}

/**
 * @param {any} task
 * @returns {any[]}
 */
function testsOf(task) {
  return task.tasks ? task.tasks.flatMap(testsOf) : [task];
}

/**
 * @param {any} file
 * @returns {Map<any, {key: string, path: any[]}>} For each test, the tasks from the file to it.
 */
function nameTests(file) {
  const name = newNamer();
  const prefix = keyOfFile(file.filepath);
  const named = new Map();
  /** @type {(task: any, above: any[]) => void} */
  const visit = (task, above) => {
    const path = [...above, task];
    const titles = path.slice(1).map((each) => each.name);
    if (task.tasks) for (const child of task.tasks) visit(child, path);
    else named.set(task, { key: name(prefix, titles), path });
  };
  visit(file, []);
  return named;
}

/** @type {(error: unknown) => void} */
let onUnhandled = () => {};
// As Vitest does, this leaves an error alone when the tests listen for it themselves.
for (const event of journal ? ['uncaughtException', 'unhandledRejection'] : [])
  process.on(event, (error) => {
    if (process.listenerCount(event) <= 2 && !process.env.DARN_IGNORES_ERRORS) onUnhandled(error);
  });

/**
 * @param {any} Base
 * @param {NonNullable<typeof journal>} events
 */
function plainRunner(Base, events) {
  /** @type {Map<any, string>} The wanted tests that have no result yet. */
  const waiting = new Map();
  const waitingIn = (/** @type {any} */ suite) => testsOf(suite).filter((test) => waiting.has(test));
  let latest = '';
  /** @type {(test: any, milliseconds: number) => void} */
  const start = (test, milliseconds) =>
    events.start((latest = String(waiting.get(test))), milliseconds);
  /** @type {Map<string, unknown>} By the test that was running, whose own result comes first. */
  const unhandled = new Map();
  onUnhandled = (error) => {
    if ([...waiting.values()].includes(latest)) unhandled.set(latest, error);
    else events.stray(error);
  };

  return class extends Base {
    /** @param {string[]} paths */
    async onBeforeCollect(paths) {
      events.load(keyOfFile(paths[0]));
      await super.onBeforeCollect?.(paths);
    }

    /** @param {any[]} files */
    async onCollected(files) {
      const [file] = files;
      if (file.result?.errors) events.broken(keyOfFile(file.filepath), file.result.errors[0]);
      else events.loaded(keyOfFile(file.filepath));
      for (const [test, { key }] of nameTests(file)) {
        if (!wantsTest(key)) test.mode = 'skip';
        else if (test.mode === 'run') waiting.set(test, key);
        else events.skip(key, test.mode === 'todo' && 'todo');
      }
      await adoptFor(file.filepath, true);
      await super.onCollected?.(files);
    }

    /** @param {any} suite */
    async onBeforeRunSuite(suite) {
      const [first] = waitingIn(suite);
      if (first) start(first, this.config.hookTimeout);
      else if (testsOf(suite).length > 0) suite.mode = 'skip';
      await super.onBeforeRunSuite?.(suite);
    }

    /** @param {any} test */
    async onBeforeRunTask(test) {
      if (waiting.has(test)) start(test, test.timeout ?? this.config.testTimeout);
      await super.onBeforeRunTask?.(test);
    }

    /** @param {any} test */
    async onAfterRunTask(test) {
      const key = waiting.get(test);
      waiting.delete(test);
      if (key && test.result.state === 'pass') events.pass(key);
      else if (key) events.fail(key, test.result.errors?.[0]);
      await super.onAfterRunTask?.(test);
    }

    /** @param {any} suite */
    async onAfterRunSuite(suite) {
      const error = suite.result?.errors?.[0];
      const left = waitingIn(suite);
      if (error && testsOf(suite).length === 0)
        events.broken(keyOfFile(suite.file.filepath), `found no tests: ${error.message}`);
      else if (error && left.length === 0) events.fail(latest, error);
      for (const test of left) {
        if (error) events.fail(String(waiting.get(test)), error);
        else events.skip(String(waiting.get(test)), test.result?.note);
        waiting.delete(test);
      }
      // Here Vitest 5 fails a file for obsolete snapshots, if it may write none. It exempts those of
      // skipped tests. Those that a failed test did not reach are no second failure.
      const known = suite.result?.errors?.length ?? 0;
      for (const test of suite === suite.file ? testsOf(suite) : [])
        if (test.result?.state !== 'pass') test.mode = 'skip';
      await super.onAfterRunSuite?.(suite);
      const added = suite.result?.errors?.[known];
      if (added) events.fail(newNamer()(keyOfFile(suite.file.filepath), ['obsolete snapshots']), added);
    }

    /** @param {any[]} files */
    async onAfterRunFiles(files) {
      await super.onAfterRunFiles?.(files);
      for (const [key, error] of unhandled) events.fail(key, error);
      unhandled.clear();
      events.close(keyOfFile(files[0].filepath));
    }
  };
}

/**
 * For a process that was started ahead: it runs the first wanted file, if that suits its project
 * and environment, and never the one that it was started for.
 * @param {any} Plain
 * @param {Function} startTests
 */
function waitingRunner(Plain, startTests) {
  return class extends Plain {
    /** @param {string[]} paths */
    async onBeforeCollect(paths) {
      if (!plan.next) return super.onBeforeCollect(paths);
      keepFromMain(this);
      const seen = new Set();
      for (const key of this.moduleRunner?.fetchModule ? plan.failing : [])
        if (key === keyOfFile(placeOf(key).path))
          await fetchAhead(this.moduleRunner, urlOf(placeOf(key).path), seen);
      const { digests } = plan;
      awaitPlan();
      const file = plan.only.map(fileOf).find((key) => key === keyOfFile(placeOf(key).path));
      const changed = Object.keys({ ...digests, ...plan.digests });
      renew(changed.map((path) => join(plan.root, path)), file);
      if (file) await startTests([(workerState().filepath = placeOf(file).path)], this);
      for (const name of ['importFile', ...Object.getOwnPropertyNames(Plain.prototype)])
        this[name] = () => {};
    }
  };
}

/**
 * Runs `work` while each suite on the path holds nothing but the next task on it.
 * @param {any[]} path
 * @param {() => Promise<unknown>} work
 */
async function withOnly(path, work) {
  const suites = path.slice(0, -1);
  const saved = suites.map((suite) => suite.tasks);
  suites.forEach((suite, index) => (suite.tasks = [path[index + 1]]));
  for (const task of path) Object.assign(task, { mode: 'run', result: undefined });
  await work();
  suites.forEach((suite, index) => (suite.tasks = saved[index]));
}

/**
 * @param {any} Base
 * @param {NonNullable<typeof worker>} server
 * @param {{startTests: Function, getFn: Function, getHooks: Function, vi: any}} library
 */
function servingRunner(Base, server, { startTests, getFn, getHooks, vi }) {
  /** @type {(files: any[]) => void} Sees, and changes, the files that are about to run. */
  let choose;
  /** @type {import('./attempt.cjs').Attempt} */
  let attempt;

  /** @type {(runner: any, path: any[]) => import('./serve.cjs').Test} */
  const servedTest = (runner, path) => ({
    isSkipped: path.some((task) => task.mode !== 'run'),
    async run(next) {
      attempt = next;
      const wasFake = vi.isFakeTimers();
      if (!attempt.followsLoad) vi.clearAllMocks();
      workerState().filepath = path[0].filepath;
      choose = (files) => files.push(path[0]);
      await withOnly(path, () => startTests([], runner));
      const failed = path.find((task) => task.result?.errors) ?? path.at(-1);
      if (failed.result?.state !== 'pass') attempt.fail(failed.result?.errors?.[0] ?? 'skipped');
      if (!wasFake && vi.isFakeTimers()) vi.useRealTimers();
    },
  });

  /** @type {(hook: Function) => Function} */
  const tearingDown = (hook) => (/** @type {unknown[]} */ ...parameters) =>
    attempt.setUp.after(() => hook(...parameters));
  /** @type {(hook: Function) => Function} It may give a function that cleans up. */
  const settingUp = (hook) => async (/** @type {unknown[]} */ ...parameters) => {
    const result = await attempt.setUp.before(attempt, () => hook(...parameters));
    return typeof result === 'function' ? tearingDown(result) : result;
  };

  /** @param {any} suite Its hooks for all tests, and those of its suites, become the attempt's. */
  function adoptHooks(suite) {
    const hooks = getHooks(suite);
    for (const [name, wrap] of Object.entries({ beforeAll: settingUp, afterAll: tearingDown }))
      hooks?.[name].forEach((/** @type {Function} */ hook, /** @type {number} */ index) => {
        hooks[name][index] = Object.assign(wrap(hook), hook);
      });
    for (const task of suite.tasks) if (task.tasks) adoptHooks(task);
  }

  /** @type {(runner: any, key: string) => Promise<import('./serve.cjs').TestFile>} */
  async function load(runner, key) {
    const { path } = placeOf(key);
    for (const undo of 'useRealTimers restoreAllMocks unstubAllGlobals unstubAllEnvs'.split(' '))
      vi[undo]();
    (runner.__vitest_executor ?? runner.moduleRunner).mocker.reset?.();
    vi.resetModules();
    workerState().filepath = path;
    /** @type {any} */
    let file;
    choose = (files) => (file = files.pop());
    await startTests([path], runner);
    if (file.result?.errors) throw file.result.errors[0];
    await adoptFor(path, true);
    adoptHooks(file);
    const named = [...nameTests(file).values()];
    const tests = new Map(named.map((test) => [test.key, servedTest(runner, test.path)]));
    return { tests, isFragile: SHARED_CHANGES.test(textOf(path)) };
  }

  return class extends Base {
    async onBeforeCollect() {
      keepFromMain(this);
      const { onBeforeCollect } = Base.prototype;
      Object.assign(this, { onBeforeCollect, onAfterRunFiles: undefined });
      this.config.maxConcurrency = Infinity;
      await server.serve({
        load: (file) => load(this, file),
        renew,
        serves: (file) => file === keyOfFile(placeOf(file).path),
      });
    }

    /** @param {any[]} files */
    onBeforeRunFiles(files) {
      choose(files);
    }

    /** @param {any} test */
    async runTask(test) {
      const hadFailed = attempt.hasFailed;
      const { snapshotState } = Reflect.get(globalThis, Symbol.for('expect-global')).getState();
      snapshotState?._counters?.clear();
      await attempt.perform(() => (super.runTask ? super.runTask(test) : getFn(test)()));
      if (hadFailed || !attempt.hasFailed) return;
      attempt.hasFailed = attempt.isLate || !test.fails;
      // Vitest would spend longer on the diff of the real error than the test took.
      throw new Error('the test failed');
    }

    // It would save the snapshots.
    onAfterRunSuite() {}
  };
}

/**
 * Where Vitest keeps `startTests`, which collects and runs files. Until version 5 that was a
 * package of its own.
 * @param {(name: string) => string} resolve As from within Vitest.
 */
function pathOfStartTests(resolve) {
  const { dependencies } = require(join(folder, 'package.json'));
  if (!dependencies['@vitest/runner']) return resolve('vitest/internal/browser');
  return join(dirname(resolve('@vitest/runner/package.json')), 'dist/index.js');
}

/** @param {any} own The runner that the project configures, if any. */
async function runnerClass(own) {
  const { resolve } = createRequire(join(folder, 'package.json'));
  // The main entry has TestRunner from Vitest 4.1 on.
  const { vi, TestRunner } = await importFile(join(folder, 'dist/index.js'));
  const Base = own ?? TestRunner ?? (await importFile(resolve('vitest/runners'))).VitestTestRunner;
  if (journal && !plan.next) return plainRunner(Base, journal);
  const library = await importFile(pathOfStartTests(resolve));
  const { startTests, getFn = TestRunner.getTestFn, getHooks = TestRunner.getSuiteHooks } = library;
  if (journal) return waitingRunner(plainRunner(Base, journal), startTests);
  return worker && servingRunner(Base, worker, { startTests, getFn, getHooks, vi });
}

module.exports = { runnerClass };
