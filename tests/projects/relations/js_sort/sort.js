function sort(items) {
  for (let i = 1; i < items.length; i++) {
    for (let j = i; j > 1 && items[j - 1] > items[j]; j--) {
      [items[j - 1], items[j]] = [items[j], items[j - 1]];
    }
  }
  return items;
}
