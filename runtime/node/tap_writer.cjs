// Prints TAP for a test runner that has no way of its own to.
'use strict';

/** @param {string} name */
const escaped = (name) => name.replace(/[\\#]/g, '\\$&').replace(/\s+/g, ' ');

class TapWriter {
  #count = 0;
  #print;

  /** @param {(text: string) => unknown} print */
  constructor(print = (text) => process.stdout.write(text)) {
    // A test may have left a line unfinished.
    this.#print = (/** @type {string} */ line) => print(`\n${line}\n`);
    this.#print('TAP version 13');
  }

  /** @param {string} name */
  begin(name) {
    this.#print(`# Subtest: ${escaped(name)}`);
  }

  /**
   * @param {string} name
   * @param {'pass' | 'fail' | 'skip'} kind
   * @param {string} details
   */
  result(name, kind, details = '') {
    const verdict = kind === 'fail' ? 'not ok' : 'ok';
    const directive = kind === 'skip' ? ' # SKIP' : '';
    const lines = details ? `\n${details.replace(/^ */gm, '  ')}` : '';
    this.#print(`${verdict} ${++this.#count} - ${escaped(name)}${directive}${lines}`);
  }

  end() {
    this.#print(`1..${this.#count}`);
  }
}

module.exports = { TapWriter };
