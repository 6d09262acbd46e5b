// Puts into words whatever a test has thrown.
'use strict';

const { inspect, stripVTControlCharacters } = require('node:util');

const LONGEST_REASON = 300;
const LONGEST_TRACE = 3000;

/**
 * Why a test failed, on one line.
 * @param {any} error
 */
function reasonOf(error) {
  const text = typeof error === 'string' ? error : error?.message || inspect(error);
  const line = stripVTControlCharacters(String(text).slice(0, LONGEST_TRACE)).replace(/\s+/g, ' ');
  return line.trim().slice(0, LONGEST_REASON);
}

/**
 * Why a file did not load, without the frames that are not the user's.
 * @param {any} error
 */
function traceOf(error) {
  const message = String(error?.message ?? error);
  const stack = String(error?.stack ?? '');
  const text = stack.includes(message) ? stack : `${message}\n${stack}`;
  const isForeign = (/** @type {string} */ line) =>
    /^\s+at /.test(line) && /node_modules|node:|<anonymous>\)/.test(line);
  const lines = stripVTControlCharacters(text).split('\n');
  return lines
    .filter((line) => !isForeign(line))
    .join('\n')
    .trim()
    .slice(0, LONGEST_TRACE);
}

module.exports = { reasonOf, traceOf };
