// Stands where the `vitest` command would, and takes its arguments. A reporter sees the resolved
// configuration early enough to choose the files and to put vitest_runner.mts in place.
'use strict';

const { existsSync, promises, realpathSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { plan, readPlan, invocation, placeOf, wantsFile } = require('./plan.cjs');

// From version 4 on, Vitest can keep what it has transformed, by its content.
const fsModuleCachePath = join(plan.cache, 'vitest');
const hasCache = existsSync(fsModuleCachePath);
const WARM_UPS = 4;
const WARM_UP_MILLISECONDS = 1000;

/**
 * A worker needs only one file to start in, and finds the others itself.
 * @param {string} path
 * @param {string} project
 */
function isChosen(path, project) {
  if (!plan.serves) return wantsFile(path, project);
  const first = placeOf(String(process.env.DARN_FIRST));
  return first.path === path && first.project === project;
}

/**
 * A plain run may write a missing snapshot, as Vitest's own would. None may change one.
 * @param {any} config
 */
function keepSnapshots({ snapshotOptions }) {
  if (plan.serves || snapshotOptions.updateSnapshot === 'all') snapshotOptions.updateSnapshot = 'none';
}

/**
 * @param {any} project
 * @param {any} root The configuration of the whole run.
 */
function prepare(project, root) {
  const { config } = project;
  config.env = { ...config.env, DARN_OWN_RUNNER: config.runner ?? '' };
  if (root.dangerouslyIgnoreUnhandledErrors) config.env.DARN_IGNORES_ERRORS = '1';
  config.runner = join(__dirname, 'vitest_runner.mts');
  (project.vite ?? project.server).config.server.fs.allow.push(__dirname);
  config.bail = 0;
  config.sequence.shuffle = false;
  keepSnapshots(config);
  if (plan.serves) Object.assign(config, { pool: 'forks', disableConsoleIntercept: true });
  const globTestFiles = project.globTestFiles.bind(project);
  project.globTestFiles = async (/** @type {unknown} */ filters) => {
    const found = await globTestFiles(filters);
    const paths = (found.testFiles ?? found).filter((/** @type {string} */ path) =>
      isChosen(path, config.name ?? ''),
    );
    return found.testFiles ? { testFiles: paths, typecheckTestFiles: [] } : paths;
  };
}

/**
 * Makes Vite transform the files that have changed again.
 * @param {any} vitest
 */
function renew(vitest) {
  for (const path of readPlan()) {
    vitest.invalidateFile?.(path);
    for (const project of vitest.projects)
      (project.vite ?? project.server).moduleGraph.onFileChange(path);
  }
}

/**
 * Has Vite transform a module and all that it imports, and runs none of them.
 * @param {any} server
 * @param {string} url
 * @param {Set<string>} seen
 */
async function transformAhead(server, url, seen) {
  if (seen.has(url) || !url.startsWith('/') || url.includes('/node_modules/')) return;
  seen.add(url);
  const result = await server.transformRequest(url, { ssr: true }).catch(() => undefined);
  for (const next of result?.deps ?? []) await transformAhead(server, next, seen);
}

/**
 * What comes from the cache leaves Vite's own code cold, and then the first edited file takes it
 * three times as long. So it transforms a file a few times, and drops the results.
 * @param {any} server
 * @param {string} path
 */
async function warmUp(server, path) {
  const end = performance.now() + WARM_UP_MILLISECONDS;
  for (let left = WARM_UPS; left && performance.now() < end && !hasNextPlan(); left--) {
    await server.transformRequest(path, { ssr: true }).catch(() => undefined);
    server.moduleGraph.onFileChange(path);
  }
}

const hasNextPlan = () => existsSync(String(plan.next));

/**
 * For a runner that is started ahead. Any file serves to start a process, which waits for the plan;
 * see waitingRunner in vitest.cjs.
 * @param {any} vitest
 * @param {() => string} takenFile
 */
function standBy(vitest, takenFile) {
  const runFiles = vitest.runFiles.bind(vitest);
  const projectOf = (/** @type {any} */ spec) => spec[0] ?? spec.project;
  const pathOf = (/** @type {any} */ spec) => spec.moduleId ?? spec[1];
  /** @type {(key: string) => (spec: any) => boolean} */
  const isFor = (key) => (spec) =>
    placeOf(key).path === pathOf(spec) &&
    placeOf(key).project === (projectOf(spec).config.name ?? '');
  vitest.runFiles = async (/** @type {any[]} */ specs, /** @type {boolean} */ isAll) => {
    const likely = plan.failing.flatMap((key) => specs.filter(isFor(key)));
    const seen = new Set();
    for (const spec of hasCache ? [] : likely)
      await transformAhead(projectOf(spec).vite ?? projectOf(spec).server, pathOf(spec), seen);
    const edited = Object.keys(plan.digests).map((path) => join(plan.root, path));
    if (hasCache && likely[0]) await warmUp(projectOf(likely[0]).vite, edited[0] ?? pathOf(likely[0]));
    const first = await runFiles([likely[0] ?? specs[0]], isAll);
    if (plan.next) process.exit(0);
    const rest = specs.filter(
      (spec) =>
        wantsFile(pathOf(spec), projectOf(spec).config.name ?? '') &&
        !(takenFile() && isFor(takenFile())(spec)),
    );
    const hasFailed = vitest.state.getUnhandledErrors().length > 0;
    return hasFailed || rest.length === 0 ? first : runFiles(rest, isAll);
  };
}

// Vite bundles its configuration into node_modules, which may lie outside the box, where nothing
// can be written. When it cannot make its folder there, it writes beside the configuration.
function refuseTemporaryFolder() {
  const { mkdir } = promises;
  promises.mkdir = /** @type {any} */ (
    (/** @type {any} */ path, /** @type {any} */ options) =>
      String(path).endsWith('/.vite-temp') && !realpathSync(join(path, '..')).startsWith(plan.root)
        ? Promise.reject(Object.assign(new Error(`cannot write ${path}`), { code: 'EACCES' }))
        : mkdir(path, options)
  );
}

async function main() {
  const entry = join(plan.invocations[invocation].runner, 'dist/node.js');
  const { parseCLI, startVitest, version } = await import(pathToFileURL(entry).href);
  const { filter, options } = parseCLI(['vitest', 'run', ...process.argv.slice(2)]);
  let takenFile = '';
  /** @type {any} */
  let instance;
  const reporter = {
    onInit(/** @type {any} */ vitest) {
      keepSnapshots(vitest.config);
      for (const project of vitest.projects) prepare(project, vitest.config);
      if (plan.next) standBy(vitest, () => takenFile);
      instance = vitest;
    },
    onUserConsoleLog(/** @type {any} */ { darnTakes }) {
      if (darnTakes === undefined) return;
      takenFile = darnTakes;
      renew(instance);
    },
  };
  const caching = { fsModuleCache: true, fsModuleCachePath };
  const vitest = await startVitest('test', filter, {
    ...options,
    run: true,
    watch: false,
    cache: false,
    ...(parseInt(version) >= 5 ? caching : { experimental: { ...options.experimental, ...caching } }),
    fileParallelism: false,
    ...(plan.serves && { passWithNoTests: true }),
    coverage: { enabled: false },
    reporters: [reporter],
  });
  // An error of the pool, as when a test kills its process, leaves files that have not run.
  const errors = vitest?.state.getUnhandledErrors() ?? [];
  for (const error of errors) console.error(error.stack ?? error.message ?? error);
  const isComplete = errors.every((/** @type {any} */ error) => error.VITEST_TEST_PATH);
  if (instance && isComplete && !plan.serves) require('./journal.cjs').finish();
  process.exit(0);
}

refuseTemporaryFolder();
main();
