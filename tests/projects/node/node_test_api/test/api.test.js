import { assert, beforeEach, describe, expectFailure, getTestContext, it, snapshot } from 'node:test';
import { isAdult } from '../ages.js';

snapshot.setResolveSnapshotPath((path) => `${path}.snap`);
snapshot.setDefaultSnapshotSerializers([String]);
assert.register('adult', function (age) {
  this.assert.ok(isAdult(age));
});

describe('ages', (suite) => {
  const { fullName, filePath } = suite;

  it('18', { tags: ['limits'] }, async (t) => {
    t.log('starts');
    t.assert.equal(t.filePath, filePath);
    t.assert.equal(getTestContext().fullName, `${fullName} > 18`);
    t.assert.snapshot([Number(process.env.LAST_CHILD), 18].map(isAdult));
    t.assert.snapshot([isAdult(19)], { serializers: [JSON.stringify] });
    t.assert.fileSnapshot(isAdult(18), 'test/adult.txt');
    t.assert.adult(await t.waitFor(() => 18));
  });
});

it('counts calls for its plan, and waits for them', (t) => {
  t.plan(2, { wait: true });
  const { ok } = t.assert;
  ok(isAdult(30));
  setTimeout(ok, 1, isAdult(40));
});

it('tries a condition again', async (t) => {
  let age = 10;
  await t.waitFor(() => t.assert.adult((age += 5)), { interval: 1 });
});

it('knows how it has ended', (t) => {
  const { signal } = t;
  t.after(() => t.assert.deepEqual([t.passed, t.error, signal.aborted], [true, null, false]));
  t.assert.deepEqual([t.attempt, t.workerId, t.passed], [0, 1, false]);
});

describe('hooks', () => {
  let names;
  beforeEach((t) => void (names = t.fullName));

  it('are inherited by subtests', async (t) => {
    await it('outer', () => it('inner', () => t.assert.match(names, /outer > inner$/)));
  });
});

it('takes its function from the options', { fn: (t) => t.assert.adult(20) });

// The worker leaves these to Node.
expectFailure('is known to fail', (t) => t.assert.adult(1));
it('fails in a known way', { expectFailure: /lost/ }, (t) => t.assert.fail('lost'));
it('reads its tags', { tags: ['One'] }, (t) => t.assert.deepEqual(t.tags, ['one']));
it('has a subtest to do', (t) =>
  t.test('later', (inner) => {
    inner.todo();
    inner.assert.adult(2);
  }));
