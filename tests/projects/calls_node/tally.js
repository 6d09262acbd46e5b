// No function here has a hook.
module.exports = class Tally {
  #count = 0;
  add(n) {
    return (this.#count += n);
  }
};
