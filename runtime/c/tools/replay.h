// The host's part in logging the runs that a test makes, and in making one again; see runs.h.
#pragma once

// Has all that this process starts from now on logged. Call replay_end_log when the test has ended.
void replay_begin_log(void);
void replay_end_log(void);

// Makes the run whose entries are on stdin, and prints its stdout and the files that it wrote.
// Returns a status as `wait` gives it, or -1 when the run could not be made.
int replay_run(unsigned milliseconds, unsigned output_limit);
