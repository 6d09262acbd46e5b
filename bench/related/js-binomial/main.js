const [n, k] = require('fs').readFileSync(0, 'utf8').split(/\s+/).filter(Boolean).map(Number);
let ways = 1;
for (let i = 1; i < k; i++) {
  ways = (ways * (n - i + 1)) / i;
}
console.log(ways);
