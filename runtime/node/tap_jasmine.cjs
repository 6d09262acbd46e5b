// A reporter for Jasmine that prints TAP.
'use strict';

const { TapWriter } = require('./tap_writer.cjs');

/**
 * @typedef {{description: string, status?: string,
 *   failedExpectations?: {message: string, stack?: string}[]}} Result
 */

/** @param {Result} result */
const failuresOf = ({ failedExpectations = [] }) =>
  failedExpectations.map(({ message, stack }) => `${message}\n${stack ?? ''}`).join('\n');

module.exports = class TapReporter {
  /** @type {string[]} */
  #suites = [];
  /** @type {InstanceType<typeof TapWriter> | undefined} */
  #tap;

  /** @param {string} title */
  #name(title) {
    return [...this.#suites, title].join(' > ');
  }

  /** @param {Result} result */
  #reportErrors(result) {
    if (failuresOf(result))
      this.#tap?.result(this.#name('an error outside any spec'), 'fail', failuresOf(result));
  }

  jasmineStarted() {
    this.#tap = new TapWriter();
  }

  /** @param {Result} suite */
  suiteStarted(suite) {
    this.#suites.push(suite.description);
  }

  /** @param {Result} spec */
  specStarted(spec) {
    this.#tap?.begin(this.#name(spec.description));
  }

  /** @param {Result} spec */
  specDone(spec) {
    const kind = spec.status === 'passed' ? 'pass' : spec.status === 'failed' ? 'fail' : 'skip';
    this.#tap?.result(this.#name(spec.description), kind, failuresOf(spec));
  }

  /** @param {Result} suite */
  suiteDone(suite) {
    this.#reportErrors(suite);
    this.#suites.pop();
  }

  /** @param {Result} whole */
  jasmineDone(whole) {
    this.#reportErrors(whole);
    this.#tap?.end();
  }
};
