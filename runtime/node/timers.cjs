// Knows every timer of the process, Node's own too, and can let time pass without waiting: the
// timers come nearer, and the clocks that a test can read move on by as much.
'use strict';

const { performance } = require('node:perf_hooks');
const { setTimeout, clearTimeout } = require('node:timers');

const START = Symbol('start');
const { hrtime } = process;

/** @type {Map<any, number>} When each is due. Some may be over. */
const due = new Map();
/** @type {WeakMap<object, () => number>} The `Date.now` of each `Date` that follows. */
const calendars = new WeakMap();
let skipped = 0;
// The date is put back after each run, as it must agree with those of files and other processes.
let skippedInRun = 0;
/** @type {(() => void) | undefined} */
let restoreDate;

/** In milliseconds, with nothing skipped. */
function realNow() {
  const [seconds, nanoseconds] = hrtime();
  return seconds * 1e3 + nanoseconds / 1e6;
}

/**
 * A timer that does not count, and does not keep the process alive.
 * @param {() => void} callback
 * @param {number} milliseconds
 */
function ownTimer(callback, milliseconds) {
  const timer = setTimeout(callback, milliseconds).unref();
  due.delete(timer);
  return timer;
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(time: any) => unknown} shift
 */
function shiftClock(owner, name, shift) {
  owner[name] = new Proxy(owner[name], {
    apply: (read, self, parameters) => shift(Reflect.apply(read, self, parameters)),
  });
}

/** @param {any} global Of a context in which tests run. */
function followDate({ Date }) {
  if (calendars.has(Date) || Date.clock) return;
  shiftClock(Date, 'now', (time) => time + skippedInRun);
  calendars.set(Date, Date.now);
}

/** Call it once, before the runner copies any globals. Says whether this Node's timers are known. */
function followTimers() {
  const sample = setTimeout(() => {});
  // Node sets it whenever it arms a timer. The public way, an async hook, slows every promise down.
  Object.defineProperty(Object.getPrototypeOf(sample), '_idleStart', {
    get() {
      return this[START];
    },
    set(start) {
      this[START] = start;
      if (start !== null) due.set(this, realNow() + this._idleTimeout);
    },
  });
  clearTimeout(sample);
  clearTimeout(setTimeout(() => {}));
  followDate(globalThis);
  // In Node 18 it reads `process.hrtime`.
  if (parseInt(process.versions.node) > 18)
    shiftClock(Object.getPrototypeOf(performance), 'now', (time) => time + skipped);
  shiftClock(process, 'uptime', (time) => time + skipped / 1e3);
  shiftClock(process.hrtime, 'bigint', (time) => time + BigInt(skipped) * 1000000n);
  shiftClock(process, 'hrtime', ([seconds, rest]) => {
    const nanoseconds = rest + (skipped % 1e3) * 1e6;
    return [seconds + Math.floor(skipped / 1e3) + Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
  });
  return due.size > 0;
}

/** @returns {NodeJS.Timeout[]} */
function armedTimers() {
  for (const timer of due.keys()) if (timer._destroyed) due.delete(timer);
  return [...due.keys()];
}

/** @param {NodeJS.Timeout} timer */
function timeLeft(timer) {
  return Math.max(0, Math.round(Number(due.get(timer)) - realNow()));
}

/**
 * `new Date()` is slower through a proxy, so that stands in only while the date is ahead.
 * @param {any} global
 */
function shiftNewDates(global) {
  const { Date } = global;
  const now = calendars.get(Date);
  if (!now) return;
  const shifted = new Proxy(Date, {
    construct: (_, parameters, kind) =>
      Reflect.construct(Date, parameters.length > 0 ? parameters : [now()], kind),
  });
  global.Date = Date.prototype.constructor = shifted;
  restoreDate = () => {
    Date.prototype.constructor = Date;
    if (global.Date === shifted) global.Date = Date;
  };
}

/**
 * @param {number} milliseconds A whole number, within which no timer is due.
 * @param {any} global
 */
function skipTime(milliseconds, global) {
  skipped += milliseconds;
  skippedInRun += milliseconds;
  if (!restoreDate) shiftNewDates(global);
  const now = realNow();
  for (const [timer, time] of [...due].sort((a, b) => a[1] - b[1])) {
    if (timer._destroyed) continue;
    const period = timer._idleTimeout;
    timer._idleTimeout = Math.max(0, Math.round(time - now) - milliseconds);
    timer.refresh();
    timer._idleTimeout = period;
    due.set(timer, time - milliseconds);
  }
}

function endSkipping() {
  restoreDate?.();
  restoreDate = undefined;
  skippedInRun = 0;
  armedTimers();
}

module.exports = {
  realNow,
  ownTimer,
  followDate,
  followTimers,
  armedTimers,
  timeLeft,
  skipTime,
  endSkipping,
};
