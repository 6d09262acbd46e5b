const values = require('fs').readFileSync(0, 'utf8').split(/\s+/).filter(Boolean).map(Number);
values.sort((a, b) => a - b);
let count = 0;
for (let i = 0; i < values.length; i++) {
  if (i === 0 || values[i] !== values[0]) {
    count++;
  }
}
console.log(count);
