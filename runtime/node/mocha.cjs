// Loaded by Mocha's own command, from version 1 on. Mocha reads the configuration and finds the
// files; this takes over where it would load and run them.
'use strict';

const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { isModuleNamespaceObject } = require('node:util').types;
const { callBody, rememberClock } = require('./attempt.cjs');
const modules = require('./modules.cjs');
const { plan, awaitPlan, invocation, fileKey, newNamer } = require('./plan.cjs');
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
 * @returns {Map<any, string>} The key of each test.
 */
function nameTests(root) {
  const name = newNamer();
  const keys = new Map();
  root.eachTest((/** @type {any} */ test) => {
    const path = [...suitesOf(test).slice(1), test];
    const file = test.file ?? test.parent.file ?? plan.root;
    const titles = path.map(({ title }) => title);
    keys.set(test, name(fileKey(file), titles));
  });
  return keys;
}

/**
 * @param {any} test
 * @returns {import('./serve.cjs').Test}
 */
function servedTest(test) {
  const stepOf = (/** @type {any} */ runnable) => () => {
    runnable.ctx.runnable(runnable);
    runnable.ctx.currentTest = runnable === test ? undefined : test;
    return callBody(runnable.fn, runnable.ctx);
  };
  const levels = suitesOf(test).map((suite) => ({
    beforeAll: suite._beforeAll.map(stepOf),
    beforeEach: suite._beforeEach.map(stepOf),
    afterEach: suite._afterEach.map(stepOf),
    afterAll: suite._afterAll.map(stepOf),
  }));
  const restoreClock = rememberClock();
  return {
    isSkipped: test.isPending?.() ?? test.pending,
    run: (attempt) => attempt.performTest(levels, stepOf(test)).then(restoreClock),
  };
}

/**
 * Any file may add hooks for the tests of the others, so all of them are loaded.
 * @param {any} mocha
 * @param {string[]} paths
 */
async function loadAll(mocha, paths) {
  const errors = new Map();
  const released = mocha.options.delay && new Promise((done) => mocha.suite.once('run', done));
  for (const path of paths)
    await loadFile(mocha, path).catch((error) => errors.set(fileKey(path), error));
  await released;
  return { errors, keys: [...nameTests(mocha.suite)] };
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
  /** @type {Awaited<ReturnType<typeof loadAll>> | undefined} */
  let loaded;
  return {
    async load(file) {
      loaded ??= await loadAll(mocha, paths);
      if (loaded.errors.has(file)) throw loaded.errors.get(file);
      const own = loaded.keys.filter(([, key]) => key.startsWith(file));
      return { tests: new Map(own.map(([test, key]) => [key, servedTest(test)])) };
    },
    renew: () => pinsSources() && process.kill(process.pid, 'SIGKILL'),
    reloads: () => !pinsSources() && modules.canForgetModules(hasImports()),
    forget() {
      loaded = undefined;
      ROOT_LISTS.forEach((list, index) => (mocha.suite[list].length = lengths[index]));
      // This interface would put the first tests into the last suite of the load before.
      if (mocha.options.ui === 'qunit') {
        mocha.suite.removeAllListeners('pre-require');
        mocha.ui('qunit');
      }
      if (hasImports()) modules.hookImports();
      modules.forgetModules();
    },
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
