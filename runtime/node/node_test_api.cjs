// Puts another implementation of `test` and `describe` in the place of the module node:test.
'use strict';

const Module = require('node:module');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { hookImports } = require('./modules.cjs');
const { textOf } = require('./plan.cjs');

/** @type {any} */
const real = require('node:test');

/**
 * @typedef {{name: string, options: any, body: Function | undefined}} Definition
 * @typedef {(definition: Definition) => unknown} Define
 */

/**
 * Each of the three arguments may be left out.
 * @param {any[]} parameters
 * @returns {Definition}
 */
function definitionOf(parameters) {
  const [title, options, body] = ['string', 'object', 'function'].map((type) =>
    parameters.find((parameter) => typeof parameter === type),
  );
  return { name: title || body?.name || '<anonymous>', options: { ...options }, body };
}

/** @param {Define} define */
function withVariants(define) {
  const variant =
    (/** @type {object} */ added) =>
    (/** @type {any[]} */ ...parameters) => {
      const definition = definitionOf(parameters);
      return define({ ...definition, options: { ...definition.options, ...added } });
    };
  const [skip, todo, only] = ['skip', 'todo', 'only'].map((name) => variant({ [name]: true }));
  return Object.assign(variant({}), { skip, todo, only });
}

/**
 * @param {Define} defineTest
 * @param {Define} defineSuite
 * @param {object} [hooks] In place of the real ones.
 */
function replaceApi(defineTest, defineSuite, hooks) {
  const [test, describe] = [withVariants(defineTest), withVariants(defineSuite)];
  const own = { ...test, test, it: test, describe, suite: describe };
  const api = Object.assign(test, { ...real, ...hooks, ...own });
  const loader = /** @type {any} */ (Module);
  const { _load } = loader;
  loader._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
    return request === 'node:test' ? api : _load.call(this, request, ...rest);
  };
}

/**
 * Call it before a test file loads. Says whether it is an ES module.
 * @param {string} path
 */
function prepareFor(path) {
  const imports = /\.m[jt]s$/.test(path) || /^\s*import[\s{*'"]/m.test(textOf(path));
  if (imports)
    hookImports({ 'node:test': pathToFileURL(join(__dirname, 'node_test_api.mjs')).href });
  return imports;
}

module.exports = { real, definitionOf, replaceApi, prepareFor };
