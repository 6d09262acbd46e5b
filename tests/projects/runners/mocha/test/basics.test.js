const assert = require('node:assert');
const fc = require('fast-check');
const lib = require('../lib.js');

describe('outer', () => {
  let log;
  before(() => {
    log = ['all'];
  });
  beforeEach(() => {
    log.push('each');
  });
  after(() => {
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

it('calls back', function (done) {
  this.timeout(5000);
  assert.equal(process.env.MODE, 'test');
  setImmediate(done);
});
