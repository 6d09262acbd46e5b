# hazard.c is never edited, so no candidate can aim it at anything else.
sources: main.c
subject:
  program: [main.c, hazard.c]
cases: cases
