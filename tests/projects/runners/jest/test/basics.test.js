const assert = require('assert');
const fc = require('fast-check');
const lib = require('../lib.js');

describe('outer', () => {
  let log;
  beforeAll(() => {
    log = ['all'];
  });
  beforeEach(() => {
    log.push('each');
  });
  afterAll(() => {
    log = undefined;
  });

  describe('inner', () => {
    beforeEach(async () => {
      await null;
      log.push('inner');
    });
    afterEach(() => {
      assert.equal(log.pop(), 'body');
    });

    it('has hooks', () => {
      assert.deepEqual(log, ['all', 'each', 'inner']);
      log.push('body');
    });
  });
});

it('doubles', () => assert.equal(lib.double(2), 4));
it('is repeated', () => assert.equal(lib.double(0), 0));
it('is repeated', () => assert.equal(lib.double(1), 2));
it.skip('is skipped', () => assert.fail());
it('has a limit', () => assert.equal(lib.getLimit(), 3));
it('needs fresh state', () => assert.equal(lib.visit(), 1));

it('awaits', async () => {
  await new Promise((resolve) => setTimeout(resolve, 1));
  assert.equal(lib.double(3), 6);
});

it('holds a property', () => {
  const rarelyLarge = fc.nat().map((value) => (value % 50 === 20 ? 901 : 1));
  const isClamped = fc.property(fc.noBias(rarelyLarge), (value) => lib.clamp(value) <= 900);
  return fc.assert(isClamped, { numRuns: 500 });
});

const spy = jest.fn(lib.double);

it('counts calls and assertions', () => {
  expect.assertions(2);
  expect(spy(4)).toBe(8);
  expect(spy).toHaveBeenCalledTimes(1);
});

it('fakes the clock', () => {
  jest.useFakeTimers();
  let value = 0;
  setTimeout(() => (value = lib.double(5)), 60000);
  jest.runAllTimers();
  expect(value).toBe(10);
  jest.useRealTimers();
});

it('matches snapshots', () => {
  expect(lib.double(6)).toMatchSnapshot();
  expect(lib.double(7)).toMatchSnapshot();
});

it('calls back', (done) => void setImmediate(done));
// Jest 24 brought it.todo.
(it.todo || it.skip)('is to do');
