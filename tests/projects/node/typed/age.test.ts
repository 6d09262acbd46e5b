import { isAdult } from './age';

it('knows adults', () => expect([17, 18, 19].map(isAdult)).toEqual([false, true, true]));
