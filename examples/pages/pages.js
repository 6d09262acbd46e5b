// How many pages a list needs.
function pageCount(items, perPage) {
  return Math.floor(items / perPage);
}

module.exports = { pageCount };
