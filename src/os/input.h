// darn's own stdin, as it arrives.
#pragma once

#include "os/stop.h"

// Waits for more, and appends it. At the end of the input it appends nothing.
MUST_CHECK Error *input_read(const Stop *stop, Buffer *buffer);
