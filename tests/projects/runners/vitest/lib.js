let limit = 2;
limit += 1; // runs at load
let visits = 0;

export function isSafe() {
  let safe = false;
  safe = true; // the guard
  return safe;
}

export function double(value) {
  return value * 2; // doubles
}

export function isAdult(age) {
  return age > 18; // the bug
}

export function getLimit() {
  return limit;
}

export function visit() {
  return ++visits;
}

export function clamp(value) {
  return isSafe() ? Math.min(value, 900) : value;
}

export function loop() {
  while (!isSafe());
}

export function recurse() {
  return isSafe() ? 0 : recurse() + 1;
}
