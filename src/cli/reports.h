// --html, --sarif, --markdown and --github: what a command reports besides its own output.
#pragma once

#include "cli/job.h"
#include "report/digest.h"

// Refuses, before the work, a file that cannot be written or that holds something else. It
// checks the file of --save too.
MUST_CHECK Error *reports_check(const Job *job);
// The digest for the command to fill in, or NULL when no report is wanted.
Digest *reports_digest(Job *job);
// Writes every report, also of a command that ended with an error.
MUST_CHECK Error *reports_write(Job *job);
