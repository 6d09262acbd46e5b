'use strict';
const END = {};
const seen = [];
let ticket = 0;

function echo(value) {
  return value;
}

function clamp(n, most = 10) {
  if (n > most) return most;
  return n;
}

const area = ({ width, height = 1 }, ...scales) => scales.reduce((a, b) => a * b, width * height);

function isEnd(token) {
  return token === END;
}

function nextTicket(name) {
  seen.push(name);
  return ++ticket;
}

function sortInPlace(numbers) {
  numbers.sort((a, b) => a - b);
}

class Wallet {
  #balance;
  history = [];
  constructor(balance) {
    this.#balance = balance;
  }
  get balance() {
    return this.#balance;
  }
  set limit(amount) {
    this.most = amount;
  }
  pay(amount) {
    if (amount > this.#balance) throw new RangeError('too much');
    this.#balance -= amount;
    this.history.push(amount);
    return this;
  }
}

class Purse extends Wallet {
  isEmpty() {
    return super.balance === 0;
  }
}

function Stack(items) {
  this.items = items;
}
Stack.prototype.pop = function () {
  return this.items.pop();
};

function counter(step) {
  let count = 0;
  const advance = () => (count += step);
  return advance;
}

function matcher(prefix) {
  return (text) => text.startsWith(prefix);
}

function addTwice(tally, n) {
  tally.add(n);
  return tally.add(n);
}

function reopen(holder, logger) {
  holder.stream.destroy();
  holder.stream = null;
  logger.warn('closed');
}

function* upTo(last) {
  for (let n = 1; n <= last; n++) yield n;
}

async function* slowly(last) {
  for (let n = 1; n <= last; n++) yield await n;
}

async function later(n) {
  if (n < 0) await new Promise(() => {});
  await new Promise((resolve) => setTimeout(resolve, 2));
  return n + 1;
}

function lookUp(key, done) {
  setTimeout(() => done(key ? null : new TypeError('no key'), key.length), 2);
}

function greet(name) {
  console.log('hello', name);
}

function halvings(n) {
  let count = 0;
  for (; n !== 1; n >>= 1) count++;
  return count;
}

function untested(text) {
  return text.trim();
}

module.exports = {
  END, echo, area, isEnd, nextTicket, sortInPlace, Wallet, Purse, Stack, counter, upTo, slowly, later,
  lookUp, greet, halvings, untested, matcher, addTwice, reopen,
  percent: (n) => clamp(n, 100),
  digit: (n) => clamp(n),
};
