#include "support/release.h"

#include "support/expect.h"

#include <string.h>

static const char *replace_all(const char *text, const char *old, const char *new) {
    Buffer replaced = {.arena = test_arena()};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        buffer_format(&replaced, "%.*s%s", (int)(at - text), text, new);
    buffer_add_string(&replaced, text);
    return buffer_str(&replaced).data;
}

const char *release_paths(const char *text) {
    const char *release = getenv("DARN_TEST_RELEASE");
    if (!release)
        return text;
    text = replace_all(text, SYSTEM_PYTHON, format(test_arena(), "%s/bin/python3", release));
    return replace_all(text, PINNED_MODULES, format(test_arena(), "%s/node_modules", release));
}
