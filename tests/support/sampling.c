#include "support/sampling.h"

#include <stdlib.h>

static uint64_t setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text && *text ? strtoull(text, NULL, 10) : usual;
}

Random sampling_random(void) {
    return (Random){setting("DARN_SEED", 1)};
}

size_t sampling_size(size_t usual) {
    return setting("DARN_SAMPLE", usual);
}
