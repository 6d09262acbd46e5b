// Loaded by Mocha's own command, from version 1 on. Mocha reads the configuration and finds the
// files; this takes over where it would load and run them.
'use strict';

const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { isModuleNamespaceObject } = require('node:util').types;
const { callBody, rememberClock } = require('./attempt.cjs');
const { filesToLoad } = require('./mocha_files.cjs');
const modules = require('./modules.cjs');
const { plan, awaitPlan, invocation, fileKey, newNamer, placeOf } = require('./plan.cjs');
const { adoptFor } = require('./properties.cjs');

const worker = plan.serves ? require('./serve.cjs') : undefined;
const plain = plan.serves ? undefined : require('./mocha_plain.cjs');

const Mocha = require(plan.invocations[invocation].runner);
const { run, loadFiles, loadFilesAsync } = Mocha.prototype;
const ROOT_LISTS = ['suites', 'tests', '_beforeAll', '_beforeEach', '_afterEach', '_afterAll'];

/** @type {Map<string, boolean>} Whether each file that has loaded is an ES module. */
const isModule = new Map();
/**
 * From version 11.7 on, Mocha loads an ES module with `require`, which can do that only once. A
 * worker imports these files from then on.
 * @type {Set<string>}
 */
const requiredModules = new Set();

/**
 * @param {any} mocha
 * @param {string} path
 */
async function importFile(mocha, path) {
  mocha.suite.emit('pre-require', globalThis, path, mocha);
  const { default: main, ...named } = await import(pathToFileURL(path).href);
  mocha.suite.emit('require', main ?? named, path, mocha);
  mocha.suite.emit('post-require', globalThis, path, mocha);
}

/**
 * @param {any} mocha
 * @param {string} path
 */
async function loadFile(mocha, path) {
  mocha.files = [path];
  try {
    if (requiredModules.has(path)) await importFile(mocha, path);
    else if (loadFilesAsync && isModule.get(path) !== false) await loadFilesAsync.call(mocha);
    else loadFiles.call(mocha);
  } finally {
    mocha.files = [];
  }
  if (worker && isModuleNamespaceObject(require.cache[path]?.exports)) {
    requiredModules.add(path);
    delete require.cache[path];
  }
  isModule.set(path, !require.cache[path]);
  await adoptFor(path, !require.cache[path] || modules.hasRequiredModules());
}

/**
 * @param {any} test
 * @returns {any[]} Outermost first.
 */
function suitesOf(test) {
  return test.parent ? [...suitesOf(test.parent), test.parent] : [];
}

/**
 * @param {any} root
 * @param {string} [only] The path of the one file whose tests are wanted.
 * @returns {Map<any, string>} The key of each test.
 */
function nameTests(root, only) {
  const name = newNamer();
  const keys = new Map();
  /** @type {Record<string, string>} */
  const fileKeys = {};
  root.eachTest((/** @type {any} */ test) => {
    const file = test.file ?? test.parent.file ?? plan.root;
    if (only && file !== only) return;
    const titles = [...suitesOf(test).slice(1), test].map(({ title }) => title);
    keys.set(test, name((fileKeys[file] ??= fileKey(file)), titles));
  });
  return keys;
}

/**
 * @param {any} test
 * @param {() => void} restoreClock
 * @returns {import('./serve.cjs').Test}
 */
function servedTest(test, restoreClock) {
  const stepOf = (/** @type {any} */ runnable) => () => {
    runnable.ctx.runnable(runnable);
    runnable.ctx.currentTest = runnable === test ? undefined : test;
    return callBody(runnable.fn, runnable.ctx);
  };
  const levelOf = (/** @type {any} */ suite) => ({
    beforeAll: suite._beforeAll.map(stepOf),
    beforeEach: suite._beforeEach.map(stepOf),
    afterEach: suite._afterEach.map(stepOf),
    afterAll: suite._afterAll.map(stepOf),
  });
  /** @type {import('./attempt.cjs').Level[] | undefined} */
  let levels;
  return {
    isSkipped: test.isPending?.() ?? test.pending,
    run: (attempt) =>
      attempt.performTest((levels ??= suitesOf(test).map(levelOf)), stepOf(test)).then(restoreClock),
  };
}

/**
 * @param {any} mocha
 * @param {string[]} paths
 * @param {Map<string, {error: unknown} | undefined>} loaded Gets those that it lacks, by path.
 */
async function loadMore(mocha, paths, loaded) {
  const awaitsRun = mocha.options.delay && loaded.size === 0;
  const released = awaitsRun && new Promise((done) => mocha.suite.once('run', done));
  for (const path of paths.filter((each) => !loaded.has(each)))
    loaded.set(path, await loadFile(mocha, path).then(undefined, (error) => ({ error })));
  await released;
}

/**
 * @param {any} mocha
 * @param {string[]} paths
 * @returns {import('./serve.cjs').Host}
 */
function newHost(mocha, paths) {
  const pinned = modules.pinModules();
  const pinsSources = () =>
    Object.keys(plan.digests).some((path) => pinned.has(resolve(plan.root, path)));
  const hasImports = () => paths.some((path) => isModule.get(path) ?? Boolean(loadFilesAsync));
  const lengths = ROOT_LISTS.map((list) => mocha.suite[list].length);
  /** @type {Map<string, {error: unknown} | undefined>} */
  const loaded = new Map();
  /** @type {Map<string, boolean>} For each file that has been tried, whether it needs all others. */
  const needsAll = new Map();

  function forget() {
    loaded.clear();
    ROOT_LISTS.forEach((list, index) => (mocha.suite[list].length = lengths[index]));
    // This interface would put the first tests into the last suite of the load before.
    if (mocha.options.ui === 'qunit') {
      mocha.suite.removeAllListeners('pre-require');
      mocha.ui('qunit');
    }
    if (hasImports()) modules.hookImports();
    modules.forgetModules();
  }

  return {
    async load(file) {
      const { path } = placeOf(file);
      const isWanted = (/** @type {string} */ each) => each === path || needsAll.get(path) === true;
      await loadMore(mocha, filesToLoad(mocha, paths, isWanted), loaded);
      if (loaded.get(path) && loaded.size < paths.length && !needsAll.has(path)) {
        forget();
        await loadMore(mocha, paths, loaded);
        needsAll.set(path, !loaded.get(path));
      }
      needsAll.set(path, needsAll.get(path) ?? false);
      if (loaded.get(path)) throw loaded.get(path)?.error;
      const restoreClock = rememberClock();
      const own = [...nameTests(mocha.suite, path)];
      return { tests: new Map(own.map(([test, key]) => [key, servedTest(test, restoreClock)])) };
    },
    renew: () => pinsSources() && process.kill(process.pid, 'SIGKILL'),
    reloads: () => !pinsSources() && modules.canForgetModules(hasImports()),
    forget,
  };
}

/** @param {any} mocha */
async function start(mocha) {
  const paths = mocha.files.map((/** @type {string} */ path) => resolve(path));
  if (plain) return plain.runPlainly(mocha, paths, { loadFile, nameTests, run });
  await mocha.runGlobalSetup?.({});
  return worker?.serve(newHost(mocha, paths));
}

Object.assign(Mocha.prototype, {
  async loadFilesAsync() {},
  parallelMode() {
    return this;
  },
  run() {
    start(this).catch((error) => {
      console.error(error);
      process.exit(1);
    });
  },
});
awaitPlan();
