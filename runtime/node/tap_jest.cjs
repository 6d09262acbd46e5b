// A reporter for Jest that prints TAP.
'use strict';

const { relative } = require('node:path');
const { TapWriter } = require('./tap_writer.cjs');

/**
 * @typedef {{ancestorTitles: string[], title: string, status: string, failureMessages: string[]}} Test
 * @typedef {{testFilePath: string, testResults: Test[], testExecError?: unknown,
 *   failureMessage?: string}} File
 */

module.exports = class TapReporter {
  #tap = new TapWriter();

  /**
   * @param {unknown} _test
   * @param {File} file
   */
  onTestResult(_test, { testFilePath, testResults, testExecError, failureMessage }) {
    const path = relative('', testFilePath);
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const kind = status === 'passed' ? 'pass' : status === 'failed' ? 'fail' : 'skip';
      this.#tap.result([path, ...ancestorTitles, title].join(' > '), kind, failureMessages.join('\n'));
    }
    if (testExecError) this.#tap.result(path, 'fail', failureMessage);
  }

  onRunComplete() {
    this.#tap.end();
  }
};
