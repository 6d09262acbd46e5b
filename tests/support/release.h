// `make test-latest` runs tests again on other releases of the tools. $DARN_TEST_RELEASE then names
// the folder that they are installed in, and its programs come first on PATH.
#pragma once

#define SYSTEM_PYTHON "/usr/bin/python3"
#define PINNED_MODULES DARN_SOURCE_DIR "/tests/node/node_modules"
#define PINNED_HARNESSES DARN_SOURCE_DIR "/tests/node/harnesses/node_modules"
#define PINNED_DJANGO DARN_SOURCE_DIR "/tests/python/django/site-packages"
#define SYSTEM_PROGRAMS "/usr/bin:/bin"

// The text, with those paths replaced by the release's own, if there is one.
const char *release_paths(const char *text);
