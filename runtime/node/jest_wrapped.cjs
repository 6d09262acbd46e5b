// Preloaded through NODE_OPTIONS into a program that starts Jest, such as react-scripts. It loads
// jest.cjs into whichever process comes to run the tests, and keeps it out of those that they start.
'use strict';

const { isMainThread } = require('node:worker_threads');

const loader = /** @type {any} */ (require('node:module'));
const { _load } = loader;
let isWaiting = isMainThread;

loader._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
  if (!isWaiting || !/(^|\/)jest-runner(\/build\/index\.js)?$/.test(request))
    return _load.call(this, request, ...rest);
  isWaiting = false;
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(`--require "${__filename}"`, '');
  require('./jest.cjs');
  return loader._load(request, ...rest);
};
