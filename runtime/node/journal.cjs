// The events of a plain run, which src/run/node/plain.c follows. Each is written before the next
// line of the user's code runs, so darn knows whom to blame when the process hangs or dies.
'use strict';

const { openSync, writeSync } = require('node:fs');
const { reasonOf, traceOf } = require('./failure.cjs');

const stringify = JSON.stringify;
const pipe = openSync(`${process.env.DARN_CHANNEL}/replies`, 'w');
let latest = ''; // the last test that has passed or failed, or else the file that loads
let hasFailure = false;

/**
 * @param {string} kind
 * @param {{key?: string, text?: string, milliseconds?: number, isStrict?: boolean}} [details]
 */
function send(kind, details) {
  if (kind === 'pass' || kind === 'fail' || kind === 'load') latest = String(details?.key);
  hasFailure ||= kind === 'fail' || kind === 'broken';
  const message = Buffer.from(`size${stringify({ kind, ...details })}`);
  message.writeUInt32LE(message.length - 4);
  for (let at = 0; at < message.length; ) at += writeSync(pipe, message, at);
}

module.exports = {
  /** @param {string} key A file that starts to load. */
  load: (key) => send('load', { key }),
  /** @param {string} key */
  loaded: (key) => send('loaded', { key }),
  /** @type {(key: string, error: unknown) => void} */
  broken: (key, error) => send('broken', { key, text: traceOf(error) }),
  /** @param {string} key A file with no test left to run. */
  close: (key) => send('close', { key }),
  /**
   * A test, or a hook on its behalf, starts to run.
   * @param {string} key
   * @param {number} [milliseconds] The runner's own limit, if it has one.
   * @param {boolean} [isStrict] Whether the runner is sure to fail whatever takes longer.
   */
  start: (key, milliseconds, isStrict) => send('start', { key, milliseconds, isStrict }),
  /** @param {string} key */
  pass: (key) => send('pass', { key }),
  /** @type {(key: string, error: unknown) => void} It may take back an earlier pass. */
  fail: (key, error) => send('fail', { key, text: reasonOf(error) }),
  /** @type {(key: string, reason?: unknown) => void} Only a reason that is text counts. */
  skip: (key, reason) => send('skip', { key, text: typeof reason === 'string' ? reason : '' }),
  /** @param {unknown} error One outside any test, which the last test or file takes. */
  stray: (error) => void (latest && send('fail', { key: latest, text: reasonOf(error) })),
  hasFailure: () => hasFailure,
  finish: () => send('finish'),
};
