let limit = 2;
limit += 1; // runs at load
let visits = 0;

function isSafe() {
  let safe = false;
  safe = true; // the guard
  return safe;
}

function double(value) {
  return value * 2; // doubles
}

function isAdult(age) {
  return age > 18; // the bug
}

function getLimit() {
  return limit;
}

function visit() {
  return ++visits;
}

function clamp(value) {
  return isSafe() ? Math.min(value, 900) : value;
}

function loop() {
  while (!isSafe());
}

function recurse() {
  return isSafe() ? 0 : recurse() + 1;
}

module.exports = { isSafe, double, isAdult, getLimit, visit, clamp, loop, recurse };
