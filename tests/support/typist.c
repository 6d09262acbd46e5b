#include "support/typist.h"

#include "os/file.h"

#include <string.h>

// Searches end by themselves, and on a loaded machine must not be cut short.
static const double search_seconds = 600;

void typist_open(Typist *typist, const char *root) {
    *typist = (Typist){{root}};
    typist->live = live_open(
        &(LiveOptions){&typist->flags, .jobs = 1, .top = 1, .search_seconds = search_seconds});
}

Str typist_type(Typist *typist, const char *path, const char *from, const char *to) {
    Arena *arena = test_arena();
    const char *text = folder_get(arena, typist->flags.folder, path);
    const char *at = strstr(text, from);
    assert_non_null(at);
    Str buffer = str_of(format(arena, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from)));
    live_set_buffer(typist->live, path_join(arena, typist->flags.folder, path), buffer);
    typist->typed = buffer;
    return buffer;
}

void typist_revert(Typist *typist, const char *path) {
    live_drop_buffer(typist->live, path_join(test_arena(), typist->flags.folder, path));
}

FixResult typist_run(Typist *typist, LiveGoal goal) {
    FixResult result;
    assert_ok(stop_open(test_arena(), &typist->stop));
    Error *error = live_run(typist->live, test_arena(),
                            &(LiveRequest){goal, typist->stop, typist->listener}, &result);
    stop_close(typist->stop);
    assert_ok(error);
    live_prepare(typist->live);
    return result;
}

static void stop_run(void *typist, const FixResult *result) {
    (void)result;
    stop_cancel(((Typist *)typist)->stop);
}

void typist_stop_at_result(Typist *typist) {
    typist->listener = (EngineListener){typist, .on_result = stop_run};
}
