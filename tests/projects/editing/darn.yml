tests:
  command: /usr/bin/python3 -m unittest
