// Puts another implementation of `test` and `describe` in the place of the module node:test.
'use strict';

const Module = require('node:module');
const { hookImports } = require('./modules.cjs');
const { textOf } = require('./plan.cjs');

/** @type {any} */
const real = require('node:test');
// Such as `skip` and `expectFailure`. Each sets the option of its name.
const VARIANTS = Object.keys(real.describe);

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
  const { name = title, fn = body, ...rest } = options ?? {};
  return { name: name || fn?.name || '<anonymous>', options: rest, body: fn };
}

/** @param {Define} define */
function withVariants(define) {
  const variant =
    (/** @type {object} */ added) =>
    (/** @type {any[]} */ ...parameters) => {
      const definition = definitionOf(parameters);
      return define({ ...definition, options: { ...definition.options, ...added } });
    };
  const variants = VARIANTS.map((name) => [name, variant({ [name]: true })]);
  return Object.assign(variant({}), Object.fromEntries(variants));
}

/**
 * @param {Define} defineTest
 * @param {Define} defineSuite
 * @param {object} [members] Others, in place of the real ones.
 */
function replaceApi(defineTest, defineSuite, members) {
  const [test, describe] = [withVariants(defineTest), withVariants(defineSuite)];
  const own = { ...test, test, it: test, describe, suite: describe };
  const api = Object.assign(test, { ...real, ...members, ...own });
  const loader = /** @type {any} */ (Module);
  const { _load } = loader;
  loader._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
    return request === 'node:test' ? api : _load.call(this, request, ...rest);
  };
}

/** The URL of an ES module that exports what `require('node:test')` gives. */
function moduleUrl() {
  const source = `import { createRequire } from 'node:module';
    const api = createRequire(${JSON.stringify(__filename)})('node:test');
    export default api;
    export const { ${Object.keys(real)} } = api;`;
  return `data:text/javascript,${encodeURIComponent(source)}`;
}

/**
 * Call it before a test file loads. Says whether it is an ES module.
 * @param {string} path
 */
function prepareFor(path) {
  const imports = /\.m[jt]s$/.test(path) || /^\s*import[\s{*'"]/m.test(textOf(path));
  if (imports) hookImports({ 'node:test': moduleUrl() });
  return imports;
}

module.exports = { real, VARIANTS, definitionOf, replaceApi, prepareFor };
