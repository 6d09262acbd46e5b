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
    static const struct {
        const char *usual, *in_release;
    } paths[] = {
        {SYSTEM_PYTHON, "bin/python3"},   {SYSTEM_PROGRAMS, "bin:" SYSTEM_PROGRAMS},
        {PINNED_MODULES, "node_modules"}, {PINNED_HARNESSES, "harnesses/node_modules"},
        {PINNED_DJANGO, "django"},
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        text = replace_all(text, paths[i].usual,
                           format(test_arena(), "%s/%s", release, paths[i].in_release));
    return text;
}
