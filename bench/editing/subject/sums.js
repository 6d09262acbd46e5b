function gcd(a, b) {
  while (b > 0) {
    const rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

function clamp(value, low, high) {
  if (value < low) return low;
  if (value > high) return high;
  return value;
}

function fibonacci(count) {
  let current = 0;
  let following = 1;
  for (let i = 0; i < count; i++) {
    const total = current + following;
    current = following;
    following = total;
  }
  return current;
}

function divisors(number) {
  let found = 0;
  let divisor = 1;
  while (divisor <= number) {
    if (number % divisor === 0) found += 1;
    divisor += 1;
  }
  return found;
}

function power(base, exponent) {
  let product = 1;
  for (let i = 0; i < exponent; i++) product = product * base;
  return product;
}

function february(year) {
  if (year % 400 === 0) return 29;
  if (year % 100 === 0) return 28;
  return year % 4 === 0 ? 29 : 28;
}

function days(year, month) {
  if (month === 2) return february(year);
  if (month >= 8) return 31 - (month % 2);
  return 30 + (month % 2);
}

function distance(first, second) {
  if (first > second) return first - second;
  return second - first;
}

function overlap(start, end, left, right) {
  return distance(clamp(start, left, right), clamp(end, left, right));
}

function fare(age, zones) {
  const price = 20 + zones * 5;
  if (age < 6) return 0;
  if (age >= 65) return price - 10;
  return price;
}

module.exports = { gcd, clamp, fibonacci, divisors, power, february, days, distance, overlap, fare };
