from span import holds

assert [holds(2, 4, value) for value in (1, 2, 4, 5)] == [False, True, True, False]
