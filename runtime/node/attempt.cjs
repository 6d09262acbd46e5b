// One run of one test in a worker. Whatever the candidate does must end with it: waits are cut
// short, stray errors are charged to it, and the timers that it leaves are cleared. One that is cut
// short loses its servers and connections too.
'use strict';

const { Server, Socket } = require('node:net');
const { nodeTiming } = require('node:perf_hooks').performance;
const { clearTimeout, setImmediate } = require('node:timers');
const { SetUp } = require('./set_up.cjs');
const { ownTimer, followTimers, skipTime, endSkipping } = require('./timers.cjs');
const waits = require('./waits.cjs');

const LONGEST_PAUSE = 16; // between two looks at a wait, in milliseconds
const CLOSING_TURNS = 3; // of the event loop, in which what was closed reports that

/**
 * @typedef {() => unknown} Step A hook or a test's body. It may give a promise.
 * @typedef {{beforeAll: Step[], beforeEach: Step[], afterEach: Step[], afterAll: Step[]}} Level
 *   The hooks of one suite, each list in the order of running.
 */

/** @type {Attempt | undefined} */
let current;
let knowsTimers = false;

class Attempt {
  hasFailed = false;
  /** @type {unknown} The first thing that went wrong. */
  error;
  isLate = false;
  /** The runner is left in the middle of something, and cannot be used again. */
  isStuck = false;
  /** The worker cannot judge this run, so it passes and leaves the verdict to a plain run. */
  hasAbstained = false;
  /** An error came after that, so the test may not have reached all that it really does. */
  isCutShort = false;
  /** What mocks recorded while the file loaded belongs to this run. */
  followsLoad = false;
  /** It runs a script, which passes by exiting with status 0. */
  mayExit = false;
  /** A step was not waited for to its end. */
  wasInterrupted = false;
  /** Whether all that can end a wait is known, so that one need not be sat out. */
  foreseesWaits = false;
  /** Whether time is skipped up to a timer that keeps the process alive, as it is to any other. */
  skipsSleeps = false;
  hasSkippedSleep = false;
  /** @type {any} The global object of the test's code. */
  global = globalThis;
  setUp = new SetUp();
  setUpSteps = 0;
  /** @type {(Socket | Server)[]} */
  opened = [];
  /** @type {(() => void) | undefined} */
  onIdle;
  /** @type {NodeJS.Timeout[]} */
  timers = [];
  /** @type {(() => void)[]} Each ends a wait; the innermost is last. */
  #waits = [];
  /** @type {NodeJS.Timeout | undefined} */
  #alarm;
  /** @type {NodeJS.Timeout | undefined} */
  #nextLook;
  #idleLimit = 0;

  /** @param {number} milliseconds */
  constructor(milliseconds) {
    this.milliseconds = milliseconds;
  }

  /** @param {unknown} error */
  fail(error) {
    this.isCutShort = this.hasAbstained;
    if (this.hasAbstained) return;
    if (!this.hasFailed) this.error = error;
    this.hasFailed = true;
  }

  /** What has gone wrong so far still counts. */
  abstain() {
    this.hasAbstained = !this.hasFailed;
  }

  /**
   * Fails, and stops waiting for the step that is running.
   * @param {unknown} error
   */
  interrupt(error) {
    this.fail(error);
    this.wasInterrupted = true;
    if (this.#waits.length > 1) this.#waits.at(-1)?.();
  }

  expire() {
    this.isLate ||= !this.hasFailed && !this.hasAbstained;
    this.fail('a promise or a callback never finished');
    this.wasInterrupted = true;
    this.isStuck ||= this.#waits.length === 1;
    this.#waits.at(-1)?.();
    this.#setAlarm();
  }

  #setAlarm() {
    clearTimeout(this.#alarm);
    clearTimeout(this.#nextLook);
    this.#idleLimit = nodeTiming.idleTime + this.milliseconds;
    this.#ringIn(this.milliseconds);
    this.#lookIn(1);
  }

  /**
   * Only the time in which the process had nothing to do counts, since a busy machine stretches the
   * rest. The switch and darn's own clock bound that.
   * @param {number} milliseconds
   */
  #ringIn(milliseconds) {
    this.#alarm = ownTimer(() => {
      const left = this.#idleLimit - nodeTiming.idleTime;
      if (left > this.milliseconds / 10) this.#ringIn(left);
      else this.expire();
    }, milliseconds);
  }

  /** @param {number} milliseconds */
  #lookIn(milliseconds) {
    if (!this.foreseesWaits || !knowsTimers) return;
    this.#nextLook = ownTimer(() => {
      this.#look();
      this.#lookIn(Math.min(2 * milliseconds, LONGEST_PAUSE));
    }, milliseconds);
  }

  #look() {
    if (this.foreseesWaits && this.#waits.length > 0) waits.letGo();
  }

  /** Ends a wait in which nothing can happen. False when the process has nothing to wait for. */
  shortenWait() {
    const wait = waits.foreseeWait();
    if (!wait || !this.foreseesWaits) return Boolean(wait);
    if (wait.milliseconds > this.#idleLimit - nodeTiming.idleTime) {
      this.expire();
    } else if (wait.milliseconds > 0 && (this.skipsSleeps || !wait.isSleep)) {
      skipTime(wait.milliseconds, this.global);
      this.#idleLimit -= wait.milliseconds;
      this.hasSkippedSleep ||= wait.isSleep;
      setImmediate(() => this.#look());
    }
    return true;
  }

  /**
   * Runs a step. Gives a promise, which is never rejected, only when there is something to wait for.
   * @param {Step} step
   * @returns {Promise<void> | undefined}
   */
  perform(step) {
    const depth = this.#waits.length;
    /** @type {any} */
    let result;
    try {
      result = step();
    } catch (error) {
      this.fail(error);
    }
    if (typeof result?.then !== 'function') return undefined;
    if (!this.#alarm) this.#setAlarm();
    return new Promise((resolve) => {
      const end = () => {
        this.#waits = this.#waits.filter((wait) => wait !== end);
        resolve();
      };
      this.#waits.splice(depth, 0, end);
      result.then(end, (/** @type {unknown} */ error) => {
        this.fail(error);
        end();
      });
    });
  }

  /**
   * Runs a test between the hooks of its suites, outermost first.
   * @param {Level[]} levels
   * @param {Step} body
   */
  async performTest(levels, body) {
    const inward = [
      ...levels.flatMap((level) => level.beforeAll).map((hook) => () => this.setUp.before(this, hook)),
      ...levels.flatMap((level) => level.beforeEach),
      body,
    ];
    const reversed = [...levels].reverse();
    const outward = [
      ...reversed.flatMap((level) => level.afterEach),
      ...reversed.flatMap((level) => level.afterAll).map((hook) => () => this.setUp.after(hook)),
    ];
    for (const step of inward) if (!this.hasFailed) await this.perform(step);
    for (const step of outward) await this.perform(step);
  }

  /** @param {() => Promise<unknown>} work */
  async run(work) {
    current = this;
    await this.perform(work);
    clearTimeout(this.#alarm);
    clearTimeout(this.#nextLook);
    waits.holdAgain();
    if (this.wasInterrupted && this.opened.length > 0) {
      waits.closeAll(this.opened);
      for (let turn = 0; turn < CLOSING_TURNS; turn++) await new Promise((go) => setImmediate(go));
    }
    // Rejections that nothing handles are reported only once the microtasks have run dry.
    await new Promise((resolve) => setImmediate(resolve));
    endSkipping();
    current = undefined;
  }

  /**
   * Waits until the process has nothing left to do.
   * @returns {Promise<void>}
   */
  idle() {
    return new Promise((resolve) => (this.onIdle = resolve));
  }

  clearTimers() {
    for (const timer of this.timers) clearTimeout(timer);
  }
}

/**
 * Calls a test or a hook. One that asks for an argument more gets a callback.
 * @param {Function} body
 * @param {unknown} self
 * @param {unknown[]} parameters
 */
function callBody(body, self, ...parameters) {
  if (body.length <= parameters.length) return body.apply(self, parameters);
  return new Promise((resolve, reject) => {
    const done = (/** @type {unknown} */ error) => (error ? reject(error) : resolve(undefined));
    body.call(self, ...parameters, Object.assign(done, { fail: reject }))?.then?.(undefined, reject);
  });
}

/** Takes the process's stray errors back from a runner that has claimed them. */
function catchStrayErrors() {
  for (const event of ['uncaughtException', 'unhandledRejection']) {
    process.removeAllListeners(event);
    process.on(event, (error) => current?.interrupt(error));
  }
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(attempt: Attempt, original: () => any, parameters: unknown[], self: any) => unknown} during
 */
function replaceDuringAttempts(owner, name, during) {
  const original = owner[name];
  owner[name] = new Proxy(original, {
    apply(_, self, parameters) {
      const call = () => Reflect.apply(original, self, parameters);
      return current ? during(current, call, parameters, self) : call();
    },
  });
}

function followWaits() {
  const { ChildProcess } = require('node:child_process');
  const { Worker } = require('node:worker_threads');
  knowsTimers = followTimers();
  replaceDuringAttempts(Socket.prototype, 'connect', (attempt, original, _parameters, socket) => {
    waits.noteClient(socket);
    attempt.opened.push(socket);
    return original();
  });
  replaceDuringAttempts(Server.prototype, 'listen', (attempt, original, _parameters, server) => {
    attempt.opened.push(server);
    return original();
  });
  // After these, something can happen though nothing keeps the process alive for it.
  /** @type {[object, string][]} */
  const unseen = [[ChildProcess.prototype, 'unref'], [Worker.prototype, 'unref'], [process, '_send']];
  for (const [owner, name] of unseen.filter((pair) => pair[1] in pair[0]))
    replaceDuringAttempts(owner, name, (attempt, original) => {
      attempt.foreseesWaits = false;
      waits.holdAgain();
      return original();
    });
  replaceDuringAttempts(
    process,
    'emit',
    (attempt, original, [event]) => (event === 'beforeExit' && attempt.shortenWait()) || original(),
  );
}

/** Call it once, before the runner copies any globals. */
function confineAttempts() {
  followWaits();
  for (const name of ['setTimeout', 'setInterval'])
    replaceDuringAttempts(globalThis, name, (attempt, original) => {
      const timer = original();
      attempt.timers.push(timer);
      return timer;
    });
  replaceDuringAttempts(process, 'exit', (attempt, _original, [status]) => {
    if (attempt.mayExit && !(status ?? process.exitCode)) attempt.abstain();
    const error = new Error('process.exit was called');
    attempt.interrupt(error);
    throw error;
  });
  for (const stream of [process.stdout, process.stderr])
    replaceDuringAttempts(stream, 'write', (_attempt, _original, parameters) => {
      const callback = parameters.at(-1);
      if (typeof callback === 'function') process.nextTick(callback);
      return true;
    });
  // With nothing left to wake the process, there is no need to wait for the alarm.
  process.on('beforeExit', () => {
    if (!current) return;
    setImmediate(current.onIdle ?? (() => current?.expire()));
    current.onIdle = undefined;
  });
}

const CLOCK_GLOBALS =
  'Date performance setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate';

/** Gives a function that takes away the fake clock that a failed test has left behind. */
function rememberClock() {
  const saved = CLOCK_GLOBALS.split(' ').map((name) => [name, Reflect.get(globalThis, name)]);
  return () => {
    for (const [name, value] of saved)
      if (Reflect.get(globalThis, name) !== value) Reflect.set(globalThis, name, value);
  };
}

module.exports = { Attempt, callBody, catchStrayErrors, confineAttempts, rememberClock };
