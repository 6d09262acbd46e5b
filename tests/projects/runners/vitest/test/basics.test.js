import assert from 'node:assert';
import { describe, it, beforeAll, afterAll, beforeEach, afterEach, expect, vi } from 'vitest';
import * as fc from 'fast-check';
import * as lib from '../lib.js';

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

const spy = vi.fn(lib.double);

it('counts calls and assertions', () => {
  expect.assertions(2);
  expect(spy(4)).toBe(8);
  expect(spy).toHaveBeenCalledTimes(1);
});

it('fakes the clock', () => {
  vi.useFakeTimers();
  let value = 0;
  setTimeout(() => (value = lib.double(5)), 60000);
  vi.runAllTimers();
  expect(value).toBe(10);
  vi.useRealTimers();
});

it('matches snapshots', () => {
  expect(lib.double(6)).toMatchSnapshot();
  expect(lib.double(7)).toMatchSnapshot();
});

it.extend({ eight: ({}, use) => use(8) })('has a fixture', ({ eight }) => {
  expect(lib.double(4)).toBe(eight);
});
it.fails('is meant to fail', () => expect(lib.double(1)).toBe(3));
it.todo('is to do');
