import { expect, test } from 'vitest';
import { h } from 'vue';
import { renderToString } from 'vue/server-renderer';
import Badge, { ADULT } from '../src/Badge.vue';

test.each([
  [17, 'MINOR'],
  [18, 'ADULT'],
  [19, 'ADULT'],
])('at %i', async (age, label) => {
  expect(ADULT).toBe(18);
  expect(await renderToString(h(Badge, { age }))).toContain(`<b>${label}</b>`);
});
