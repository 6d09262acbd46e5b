// What darn asks of this process (src/run/runners/node/launch.c writes it), and how tests are named.
'use strict';

const { openSync, readFileSync, readSync, renameSync } = require('node:fs');
const { relative, resolve } = require('node:path');

const SEPARATOR = '\x1f';

/**
 * @typedef {object} Plan
 * @property {boolean} serves Whether this is a worker. Otherwise it is a plain run.
 * @property {string} root
 * @property {string} cache A folder that outlasts the process.
 * @property {number} seed
 * @property {number} leastSteps The part of a step limit that does not depend on the test.
 * @property {string[]} only The keys to run; empty for all.
 * @property {string[]} done The keys that an earlier process has dealt with.
 * @property {string[]} patterns The user's, or darn's own: parts of a file and a title, separated.
 * @property {boolean} guesses Whether to leave out the files that hold no pattern.
 * @property {boolean} isSelective Whether Mocha may do without the files that are not wanted.
 * @property {string[]} failing The keys of the files to start with, such as those with a failure.
 * @property {Record<string, string>} digests Of each file that differs from the user's.
 * @property {string} [next] For a runner that is started ahead: where its real plan will be.
 * @property {string} handover A file in which one worker leaves its requests for the next.
 * @property {{runner: string, command: string[]}[]} invocations
 *
 * @typedef {object} Place Where a test is. Its key is these fields, joined.
 * @property {number} invocation
 * @property {string} project Jest's or Vitest's.
 * @property {string} environment Vitest's.
 * @property {string} path Absolute here, and relative to the root in a key.
 * @property {string} title Empty for the file as a whole.
 */

const planFile = String(process.env.DARN_PLAN);
const invocation = Number(process.env.DARN_INVOCATION);
const { parse } = JSON;
const exit = process.exit.bind(process);
const plan = /** @type {Plan} */ ({ digests: {} });
/** @type {Record<'only' | 'done' | 'onlyPaths' | 'donePaths', Set<string>>} */
let sets;

/** @param {string} path */
function fileKey(path, project = '', environment = '') {
  return [invocation, project, environment, relative(plan.root, path), ''].join(SEPARATOR);
}

/** @param {string} key */
function fileOf(key) {
  return key.slice(0, key.lastIndexOf(SEPARATOR) + 1);
}

/**
 * @param {string} key
 * @returns {Place}
 */
function placeOf(key) {
  const [index, project, environment, path, title] = key.split(SEPARATOR);
  return { invocation: Number(index), project, environment, path: resolve(plan.root, path), title };
}

/**
 * Gives each test a key of its own. It must see every test of a file, skipped or not, in order.
 * @returns {(file: string, titles: unknown[]) => string}
 */
function newNamer() {
  const taken = new Set();
  return (file, titles) => {
    const title = titles.map(String).join(' > ') || '(untitled)';
    const first = file + title.replace(/[\p{Cc}\p{Cs}]/gu, ' ');
    let key = first;
    for (let count = 2; taken.has(key); count++) key = `${first} #${count}`;
    taken.add(key);
    return key;
  };
}

/** @param {string} path */
function textOf(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** @param {string} key */
function wantsTest(key) {
  const { only, done } = sets;
  if (done.has(key)) return false;
  if (only.size > 0) return only.has(key) || only.has(fileOf(key));
  if (plan.patterns.length === 0) return true;
  const [path, title] = key.split(SEPARATOR).slice(-2);
  const name = `${path} > ${title}`;
  const spaced = name.replaceAll(' > ', ' ');
  return plan.patterns.some((pattern) => {
    const [inPath, inTitle] = pattern.split(SEPARATOR);
    return inTitle === undefined
      ? name.includes(pattern) || spaced.includes(pattern)
      : path.includes(inPath) && title.includes(inTitle);
  });
}

const pathsOf = (/** @type {string[]} */ keys) =>
  new Set(keys.map(placeOf).map(({ project, path }) => project + path));

/**
 * Reads the plan, which darn writes anew for each build that a process goes on with.
 * @returns {string[]} The absolute paths of the files that have changed since the last reading.
 */
function readPlan() {
  const { digests, next } = plan;
  Object.assign(plan, { next: undefined }, parse(readFileSync(planFile, 'utf8')));
  sets = {
    only: new Set(plan.only),
    done: new Set(plan.done),
    onlyPaths: pathsOf(plan.only),
    donePaths: pathsOf(plan.done.filter((key) => key === fileOf(key))),
  };
  // A runner that was starting meanwhile may have seen any of them half replaced.
  return Object.keys({ ...digests, ...plan.digests })
    .filter((path) => next || digests[path] !== plan.digests[path])
    .map((path) => resolve(plan.root, path));
}

/**
 * In a runner that was started ahead, waits for the real plan. It ends the process when that has
 * loaded a file which has changed, and darn then starts another.
 */
function awaitPlan() {
  if (!plan.next) return;
  if (readSync(openSync(`${process.env.DARN_CHANNEL}/requests`, 'r'), Buffer.alloc(1)) === 0)
    exit(0);
  renameSync(plan.next, planFile);
  if (readPlan().some((path) => path in require.cache)) exit(0);
}

/**
 * Whether a file may hold a test that is wanted.
 * @param {string} path
 */
function wantsFile(path, project = '') {
  const { only, onlyPaths, donePaths } = sets;
  if (donePaths.has(project + path)) return false;
  if (only.size > 0) return onlyPaths.has(project + path);
  if (!plan.guesses) return true;
  const name = relative(plan.root, path);
  return plan.patterns.some((pattern) =>
    pattern.includes(SEPARATOR)
      ? name.includes(pattern.split(SEPARATOR)[0])
      : name.includes(pattern) || pattern.includes(name) || textOf(path).includes(pattern),
  );
}

readPlan();

module.exports = {
  plan,
  readPlan,
  awaitPlan,
  invocation,
  fileKey,
  fileOf,
  placeOf,
  newNamer,
  textOf,
  wantsTest,
  wantsFile,
};
