// To `node --test`, a file that defines no test is one test, which passes when its process exits
// with status 0.
'use strict';

const { spawnSync } = require('node:child_process');
const Module = require('node:module');
const { pathToFileURL } = require('node:url');
const { forgetModules } = require('./modules.cjs');
const { fileKey, textOf } = require('./plan.cjs');

const DOES_NOT_LOAD = /^(SyntaxError|Error( \[ERR_MODULE_NOT_FOUND\])?: Cannot find (module|package))/m;

/**
 * Whether a file gets node:test through one of the project's own.
 * @param {string} path
 * @param {string} text
 */
function hasHelper(path, text) {
  const { resolve } = Module.createRequire(path);
  return [...text.matchAll(/['"](\.[^'"\s]*)['"]/g)].some(([, specifier]) => {
    try {
      return textOf(resolve(specifier)).includes('node:test');
    } catch {
      return false;
    }
  });
}

/**
 * It must be known before the file runs. One that defines tests after all is still judged rightly.
 * @param {string} path
 */
function isScript(path) {
  const text = textOf(path);
  const called = /(?<![.\w$])(describe|suite|it|test)(\.\w+)?\(/.exec(text)?.[1];
  const defines = new RegExp(`function ${called}\\b|\\b${called} = (async|function|\\(|\\w+ =>)`);
  return !text.includes('node:test') && (!called || defines.test(text)) && !hasHelper(path, text);
}

/**
 * @param {string} path
 * @param {typeof import('./journal.cjs')} journal
 */
function runScript(path, journal) {
  const key = fileKey(path);
  journal.start(key);
  const { status, signal, stderr } = spawnSync(process.execPath, [...process.execArgv, path], {
    stdio: ['ignore', 'inherit', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const error = /^\w*Error\b[^]*?(?=^\s+at |$(?![^]))/m.exec(stderr)?.[0];
  if (status === 0) journal.pass(key);
  else if (error && DOES_NOT_LOAD.test(error)) journal.broken(key, stderr);
  else journal.fail(key, error ?? `its process ended with ${signal ?? `status ${status}`}`);
}

function countHandles() {
  /** @type {string[]} */
  const kinds = Reflect.get(process, 'getActiveResourcesInfo')();
  return kinds.filter((kind) => /Wrap|Port/.test(kind) && !/Pipe|TTY/.test(kind)).length;
}

/**
 * For a worker. Each run loads the project's modules anew, as a new process would.
 * @param {string} path
 * @param {boolean} isModule
 * @returns {import('./serve.cjs').Test}
 */
function servedScript(path, isModule) {
  const load = async () =>
    isModule ? import(pathToFileURL(path).href) : Reflect.get(Module, '_load')(path, null, true);
  return {
    isSkipped: false,
    async run(attempt) {
      const [known, handles] = [process.listeners('exit'), countHandles()];
      attempt.mayExit = true;
      process.argv.splice(1, Infinity, path);
      forgetModules();
      await attempt.perform(() => load().then(() => attempt.idle()));
      for (const listener of process.listeners('exit').filter((each) => !known.includes(each))) {
        process.off('exit', listener);
        attempt.perform(() => listener(Number(process.exitCode ?? 0)));
      }
      if (process.exitCode) attempt.fail(`its process ended with status ${process.exitCode}`);
      process.exitCode = undefined;
      // A server that is left open would keep later runs from ending.
      attempt.isStuck ||= countHandles() > handles;
    },
  };
}

module.exports = { isScript, runScript, servedScript };
