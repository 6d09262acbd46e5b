set -e
test "$(echo one | ./tool 1)" = "1 one"
test "$(echo two | ./tool 2)" = "2 two"
