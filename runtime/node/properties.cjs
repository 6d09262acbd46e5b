// Makes fast-check repeatable, and quick to refute a candidate: a trial does no shrinking, and
// swaps the input that last failed with the first one. It tries the same inputs as a plain run.
'use strict';

const { createRequire } = require('node:module');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { plan, textOf } = require('./plan.cjs');

const NAME = 'fast-check';

/**
 * @typedef {object} Draw All that decides one generated input.
 * @property {number} property Which of the test's properties, from 1.
 * @property {number} run
 * @property {any} random
 */

const nativeCache = require.cache;
const isDeclared = textOf('package.json').includes(NAME);
const patched = new WeakSet();
/** @type {Map<string, Draw>} By test. */
const counterexamples = new Map();
/** @type {{key: string, count: number, known?: Draw, displaced?: Draw, last?: Draw} | undefined} */
let trial;

/**
 * @param {any} random
 * @param {number} run
 * @returns {Pick<Draw, 'random' | 'run'>}
 */
function chooseDraw(random, run) {
  if (!trial || typeof run !== 'number') return { random, run };
  if (run === 0) trial.count++;
  let draw = { property: trial.count, run, random };
  if (trial.known?.property === trial.count && run === 0)
    [trial.displaced, draw] = [draw, trial.known];
  else if (trial.known?.property === trial.count && run === trial.known.run)
    draw = trial.displaced ?? draw;
  trial.last = draw;
  return { random: draw.random.clone(), run: draw.run };
}

/** @param {any} property */
function reorderDraws(property) {
  const prototype = Object.getPrototypeOf(property);
  if (patched.has(prototype)) return;
  patched.add(prototype);
  const { generate } = prototype;
  prototype.generate = function (/** @type {any} */ random, /** @type {number} */ run) {
    const draw = chooseDraw(random, run);
    return generate.call(this, draw.random, draw.run);
  };
}

/**
 * Call it once a test file has loaded, as that may have configured fast-check too.
 * @param {any} library
 */
function adopt(library) {
  if (!library?.configureGlobal) return;
  const forced = plan.serves ? { endOnFailure: true } : {};
  library.configureGlobal({ seed: plan.seed, ...library.readConfigureGlobal(), ...forced });
  if (!plan.serves) return;
  reorderDraws(library.property(library.constant(0), () => true));
  reorderDraws(library.asyncProperty(library.constant(0), async () => true));
}

/**
 * The CommonJS entry of the fast-check that a test file may use.
 * @param {string} path
 */
function entryFor(path) {
  try {
    return isDeclared || textOf(path).includes(NAME) ? createRequire(path).resolve(NAME) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The ES module beside a CommonJS entry. It is a second copy, with settings of its own.
 * @param {string} entry
 */
function moduleBeside(entry) {
  let folder = dirname(entry);
  while (folder !== '/' && !folder.endsWith(`/${NAME}`)) folder = dirname(folder);
  const exported = JSON.parse(textOf(join(folder, 'package.json')) || '{}').exports?.['.'];
  const target = exported?.import ?? exported?.default;
  return target ? join(folder, target.default ?? target) : entry;
}

/**
 * Adopts the fast-check of a test file that Node itself has loaded.
 * @param {string} path
 * @param {boolean} mayImport Whether the file is an ES module.
 */
async function adoptFor(path, mayImport) {
  const entry = entryFor(path);
  if (!entry) return;
  adopt(nativeCache[entry]?.exports);
  if (mayImport) adopt(await import(pathToFileURL(moduleBeside(entry)).href));
}

/** @type {(key: string, reorders: boolean) => void} */
function beginTrial(key, reorders) {
  trial = { key, count: 0, known: reorders ? counterexamples.get(key) : undefined };
}

/** @param {boolean} hasFailed */
function endTrial(hasFailed) {
  if (hasFailed && trial?.last) counterexamples.set(trial.key, trial.last);
  trial = undefined;
}

module.exports = { adopt, adoptFor, entryFor, moduleBeside, beginTrial, endTrial };
