// The body of the one test, for every runner. It fails if capturing disturbs anything.
const assert = require('assert');
const lib = require('./lib.js');
const Tally = require('./tally.js');

module.exports = async () => {
  const loop = { name: 'loop' };
  loop.self = loop;
  const shared = [1];
  const iterator = [1, 2][Symbol.iterator]();
  lib.echo([null, undefined, NaN, -0, 2 ** 70, 5n ** 30n, [1, , 3], '\ud83d']);
  lib.echo([new Map([[1, 'a']]), new Set([2]), new Date(0), /a\/b/gi, new URL('http://a.test/')]);
  lib.echo([Buffer.from('hi'), new Float64Array([0.5]), new TypeError('no'), Symbol.iterator]);
  lib.echo([Object.create(null), Object.freeze({ a: 1 }), 'ab'.match(/b/), x => x + 1]);
  lib.echo([loop, shared, shared]);
  lib.echo([{ get trap() { throw new Error('a getter ran'); } }, iterator, new Proxy({}, { ownKeys: assert.fail })]);
  lib.echo(Array(1000).fill(0));
  assert.strictEqual(iterator.next().value, 1);
  assert.deepStrictEqual([lib.area.length, lib.area.name, lib.later.constructor.name], [1, 'area', 'AsyncFunction']);

  assert.strictEqual(lib.digit(3), 3);
  for (let n = 0; n < 90; n++) lib.percent(n);
  lib.percent(500);
  assert.strictEqual(lib.area({ width: 2 }, 3), 6);
  assert(lib.isEnd(lib.END));
  lib.nextTicket('a');
  lib.sortInPlace([3, 1, 2]);
  lib.sortInPlace(Array.from({ length: 500 }, (_, i) => -i));
  const wallet = new lib.Wallet(10);
  wallet.pay(3).pay(2);
  assert.strictEqual(wallet.balance, 5);
  wallet.limit = 4;
  assert(new lib.Purse(0).isEmpty());
  assert.strictEqual(new lib.Stack([1, 2]).pop(), 2);
  const advance = lib.counter(2);
  assert.strictEqual(advance() + advance(), 6);
  assert.strictEqual(lib.addTwice(new Tally(), 1), 2);
  const matches = lib.matcher('a');
  assert(matches('ab') && !matches('b'));
  assert.throws(() => matches(null));
  assert.deepStrictEqual([...lib.upTo(2)], [1, 2]);
  for await (const n of lib.slowly(1)) assert.strictEqual(n, 1);
  assert.strictEqual(await lib.later(1), 2);
  await new Promise((resolve) => lib.lookUp('key', () => resolve()));
  lib.greet('you');
  assert.strictEqual(lib.halvings(8), 3);
};
