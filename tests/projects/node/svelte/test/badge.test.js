import { render } from 'svelte/server';
import { expect, test } from 'vitest';
import Badge, { ADULT } from '../src/Badge.svelte';

test.each([
  [17, 'MINOR'],
  [18, 'ADULT'],
  [19, 'ADULT'],
])('at %i', (age, label) => {
  expect(ADULT).toBe(18);
  expect(render(Badge, { props: { age } }).body).toContain(`<b>${label}</b>`);
});
