// What a worker spares itself in a sandbox of Jest's: a pass through Babel that would change nothing,
// and a new sandbox where the old one is as good.
'use strict';

const { existsSync } = require('node:fs');
const { dirname, join, relative } = require('node:path');
const { plan, textOf } = require('./plan.cjs');

const BABEL_FILES = ['.babelrc', 'babel.config'].flatMap((name) =>
  ['', '.js', '.cjs', '.mjs', '.json', '.cts', '.ts', '.mts'].map((ending) => name + ending),
);
const MOST_RELOADS = 256; // timers and listeners that a file adds as it loads pile up

/**
 * @param {string} folder
 * @returns {boolean}
 */
function hasBabelConfig(folder) {
  return (
    BABEL_FILES.some((name) => existsSync(join(folder, name))) ||
    /"babel"\s*:\s*{/.test(textOf(join(folder, 'package.json'))) ||
    (folder !== dirname(folder) && hasBabelConfig(dirname(folder)))
  );
}

/**
 * With no configuration, Babel only hoists calls of `jest`, and takes seconds over a switched file.
 * @param {any} config
 * @param {any} runtime
 */
function spareBabel({ transform }, { _scriptTransformer: scripts }) {
  const isBare = (/** @type {any[]} */ [, path, options = {}]) =>
    path.includes('/node_modules/babel-jest/') && Object.keys(options).length === 0;
  if (!scripts?._getTransformer || !transform?.every(isBare) || hasBabelConfig(process.cwd())) return;
  const transformerOf = scripts._getTransformer.bind(scripts);
  scripts._getTransformer = (/** @type {string} */ path) =>
    relative(plan.root, path) in plan.digests &&
    !/\bjest\b/.test(textOf(path)) &&
    !hasBabelConfig(dirname(path))
      ? null
      : transformerOf(path);
}

/**
 * What loading the modules anew would not put back.
 * @param {any} global
 */
function stateOf(global) {
  const own = Object.entries(Object.getOwnPropertyDescriptors(global));
  const { document, process } = global;
  const page = document && [document.documentElement?.outerHTML, document.cookie, document.URL];
  const stored = /^http/.test(document?.URL) && [global.localStorage, global.sessionStorage];
  return [
    JSON.stringify([process.env, page, stored]),
    ...own.flatMap(([name, { value, get }]) => [name, get ?? value]),
  ];
}

/**
 * Call it just before the test file loads.
 * @param {any} config
 * @param {{global: any}} environment
 * @param {any} runtime
 * @param {string} path
 * @returns {() => boolean} Empties the sandbox of modules, if that leaves it as it is now.
 */
function rememberSandbox(config, { global }, runtime, path) {
  const { setupFiles = [], setupFilesAfterEnv = [], setupTestFrameworkScriptFile } = config;
  const isSetUp = [...setupFiles, ...setupFilesAfterEnv, setupTestFrameworkScriptFile].some(
    (file) => file && !file.includes('/regenerator-runtime/'),
  );
  if (isSetUp || /\bjest\s*\.(?!\s*fn\b)/.test(textOf(path))) return () => false;
  const before = stateOf(global);
  let reloads = 0;
  return () => {
    const now = stateOf(global);
    const isSame = now.length === before.length && now.every((part, i) => Object.is(part, before[i]));
    if (!isSame || ++reloads > MOST_RELOADS) return false;
    runtime.restoreAllMocks();
    runtime.resetModules();
    return true;
  };
}

module.exports = { spareBabel, rememberSandbox };
