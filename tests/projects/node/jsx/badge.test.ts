import { badge } from './badge';

test.each([
  [17, '<b>minor</b>'],
  [18, '<b>adult</b>'],
  [19, '<b>adult</b>'],
])('labels %i', (age, html) => expect(badge(age)).toBe(html));
