// Finds out that a test waits for nothing but timers. What cannot wake the process by itself is let
// go of: timers, servers, and connections that have both ends here and nothing on the way. If the
// event loop then runs dry, no file, child, thread or other work was pending either.
'use strict';

const { Server, Socket } = require('node:net');
const { armedTimers, timeLeft } = require('./timers.cjs');

/** @typedef {{ref(): unknown, unref(): unknown}} Holder It keeps the process alive. */

/** @type {() => unknown[]} Only those that keep the process alive. */
const activeHandles = Reflect.get(process, '_getActiveHandles').bind(process);
/** @type {Set<Socket>} Those that an agent keeps for later are not among the active handles. */
const clients = new Set();
/** @type {Holder[]} */
let released = [];
/** @type {WeakSet<object>} The runner's, such as the interval of Jest's status line. */
const backgroundTimers = new WeakSet();

/** @param {any} timer The timers that it sets are the runner's too. */
function noteBackgroundTimer(timer) {
  const callback = timer._onTimeout;
  backgroundTimers.add(timer);
  timer._onTimeout = (/** @type {unknown[]} */ ...parameters) => {
    const known = new Set(armedTimers());
    callback.apply(timer, parameters);
    for (const other of armedTimers()) if (!known.has(other)) noteBackgroundTimer(other);
  };
}

/** Call it once the runner has started, before any test file loads. */
function noteBackgroundTimers() {
  armedTimers().forEach(noteBackgroundTimer);
}

/** @param {unknown[]} handles */
function connectionsAmong(handles) {
  return handles.filter((each) => each instanceof Socket).filter((each) => each.remotePort);
}

/**
 * @param {Socket} socket
 * @param {Socket[]} others
 */
function peerOf({ localPort, remotePort, localAddress = '' }, others) {
  const host = localAddress.replace('::ffff:', '');
  return others.find(
    (other) =>
      other.localPort === remotePort &&
      other.remotePort === localPort &&
      other.remoteAddress?.endsWith(host),
  );
}

/** @type {(from: Socket, to: Socket) => boolean} */
const hasArrived = (from, to) =>
  from.bytesWritten === to.bytesRead && (!from.writableEnded || to.readableEnded);

/** @returns {Holder[] | undefined} Undefined when something may yet come over a connection. */
function idleHolders() {
  const handles = activeHandles();
  const sockets = connectionsAmong(handles);
  const ends = [...sockets, ...connectionsAmong([...clients])].filter((each) => !each.destroyed);
  for (const socket of sockets) {
    const peer = peerOf(socket, ends);
    if (!peer || !hasArrived(socket, peer) || !hasArrived(peer, socket)) return undefined;
  }
  const servers = handles.filter((each) => each instanceof Server);
  const timers = armedTimers().filter((timer) => timer.hasRef());
  // Vitest's main process only answers.
  return [...sockets, ...servers, ...timers, ...(process.channel ? [process.channel] : [])];
}

function holdAgain() {
  for (const holder of released) holder.ref();
  released = [];
}

function letGo() {
  holdAgain();
  released = idleHolders() ?? [];
  for (const holder of released) holder.unref();
}

/**
 * Call it when the event loop has run dry.
 * @returns {{milliseconds: number, isSleep: boolean} | undefined} How long nothing will happen, and
 *   whether a timer of the tests keeps the process alive. Undefined when it would have run dry anyway.
 */
function foreseeWait() {
  if (released.length === 0) return undefined;
  holdAgain();
  const holders = idleHolders();
  if (!holders) return { milliseconds: 0, isSleep: false };
  if (holders.length === 0) return undefined;
  const timers = armedTimers();
  return {
    milliseconds: timers.reduce((least, timer) => Math.min(least, timeLeft(timer)), Infinity),
    isSleep: timers.some((timer) => timer.hasRef() && !backgroundTimers.has(timer)),
  };
}

/** @param {Socket} socket */
function noteClient(socket) {
  for (const client of clients) if (client.destroyed) clients.delete(client);
  clients.add(socket);
}

/**
 * Closes servers, and both ends of connections.
 * @param {(Socket | Server)[]} opened
 */
function closeAll(opened) {
  const ends = connectionsAmong(activeHandles());
  for (const each of opened) {
    if (each instanceof Socket) [peerOf(each, ends), each].forEach((end) => end?.destroy());
    else if (each.listening) each.close();
  }
}

module.exports = { noteBackgroundTimers, letGo, holdAgain, foreseeWait, noteClient, closeAll };
