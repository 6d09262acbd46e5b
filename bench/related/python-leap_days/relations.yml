inputs:
  fields: {start: int(1800..2500), stop: int(1800..2500)}
relations:
  - name: cycle
    follow_up: [start + 400, stop + 400]
    holds: out2 == out
  - name: split
    when: start <= stop
    follow_ups:
      - [start, (start + stop) // 2]
      - [(start + stop) // 2, stop]
    holds: out2 + out3 == out
  - name: a year more
    when: start <= stop
    follow_up: [start, stop + 1]
    holds: out2 - out == 365 or out2 - out == 366
