// One record for several runs, whose evaluations of the site follow each other.
#pragma once

#include "run/runner.h"

// `values` holds those of `whole`. Both begin empty.
void site_record_append(Buffer *values, SiteRecord *whole, const SiteRecord *more);
