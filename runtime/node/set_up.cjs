// One run of the hooks that go before and after all the tests of a suite. One that is kept serves
// many attempts at a test: the first runs the hooks before it, and those after it are put off.
'use strict';

const { install } = require('./switch.cjs');
const { realNow } = require('./timers.cjs');

/** @typedef {import('./attempt.cjs').Step} Step */

class SetUp {
  /** What the hooks have taken. */
  milliseconds = 0;
  isDone = false;
  /** They have put a fake clock in place, which does not outlast an attempt. */
  fakesClock = false;
  /** @type {Step[]} */
  putOff = [];
  /** @type {NodeJS.Timeout[]} */
  timers = [];

  /**
   * @param {boolean} [isKept]
   * @param {Set<number>} [sites] Gets those that the hooks reach.
   */
  constructor(isKept = false, sites = undefined) {
    this.isKept = isKept;
    this.sites = sites;
  }

  /**
   * @param {import('./attempt.cjs').Attempt} attempt
   * @param {Step} hook
   */
  async before(attempt, hook) {
    if (this.isDone) return undefined;
    const { global } = attempt;
    const theSwitch = install(globalThis);
    const [start, steps, { setTimeout, Date }] = [realNow(), theSwitch.stepCount(), global];
    theSwitch.noteSites(this.sites);
    try {
      return await hook();
    } finally {
      theSwitch.noteSites();
      attempt.setUpSteps += theSwitch.stepCount() - steps;
      this.milliseconds += realNow() - start;
      this.fakesClock ||= global.setTimeout !== setTimeout || global.Date.now !== Date.now;
      if (this.isKept) this.timers.push(...attempt.timers.splice(0));
    }
  }

  /** @param {Step} hook */
  after(hook) {
    if (!this.isKept) return hook();
    if (!this.isDone) this.putOff.push(hook);
    return undefined;
  }
}

module.exports = { SetUp };
