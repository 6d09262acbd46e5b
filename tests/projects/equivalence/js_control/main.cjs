// Written without semicolons, so that switched code must keep its statements apart by itself.
'use strict'

function classify(n) {
  let kind
  switch (n % 4) {
    case 0:
      kind = 'round'
      break
    case 1:
    case 2:
      kind = 'low'
      break
    default:
      kind = 'high'
  }
  if (n < 0) return 'minus' // a comment where the semicolon would be
  else if (n > 50) kind = kind.toUpperCase()
  return kind
}

function firstPair(numbers, total) {
  let found = -1
  outer: for (let i = 0; i < numbers.length; i++) {
    for (const other of numbers.slice(i + 1)) {
      if (other < 0) continue outer
      if (numbers[i] + other === total) {
        found = i
        break outer
      }
    }
  }
  return found
}

function* countDown(n) {
  while (n > 0) yield n--
}

async function largest(numbers) {
  let best = 0
  let ties = 0
  try {
    for (var i = 1; i < numbers.length; i++) {
      const next = await Promise.resolve(numbers[i])
      if (next === best) ties += 1
      if (next > best) best = next
    }
    if (best > 90) throw new RangeError('large')
  } catch (error) {
    console.log(error.name)
  }
  return best + ties
}

async function main() {
  const numbers = require('fs').readFileSync(0, 'utf8').trim().split(' ').map(Number)
  console.log(numbers.map((n) => classify(n)).join())
  console.log(firstPair(numbers, 10))
  console.log([...countDown(numbers.length)].join())
  console.log(await largest(numbers))
}

main()
