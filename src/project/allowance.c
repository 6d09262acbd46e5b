#include "project/allowance.h"

#include "os/file.h"

#include <string.h>

static Error *read_switch(Arena *arena, const ConfigValue *setting, bool *is_on) {
    *is_on = setting->text && str_is_one_of(str_of(setting->text), "true True TRUE yes on");
    if (!setting->text || *is_on ||
        str_is_one_of(str_of(setting->text), "false False FALSE no off"))
        return NULL;
    return error_new(arena, ERROR_INPUT, "write `network: true` to allow every address",
                     "%s takes true or false, not `%s`", setting->origin, setting->text);
}

static Error *read_size(Arena *arena, const ConfigValue *setting, size_t *bytes) {
    const double megabyte = 1 << 20;
    const double largest = (double)MIN(SIZE_MAX, UINT64_C(1) << 50);
    if (!setting->text)
        return NULL;
    char *end = NULL;
    double size = strtod(setting->text, &end);
    Str unit = str_trim(str_of(end));
    size *= str_is(unit, "MB") ? megabyte : str_is(unit, "GB") ? 1024 * megabyte : 0;
    if (!(size >= megabyte && size <= largest))
        return error_new(arena, ERROR_INPUT, "write it as in 500 MB or 16 GB",
                         "%s takes a size from 1 MB, in MB or GB, not `%s`", setting->origin,
                         setting->text);
    *bytes = (size_t)size;
    return NULL;
}

static Error *read_processes(Arena *arena, const ConfigValue *setting, size_t *processes) {
    enum { MOST = 100000 };
    char *end = NULL;
    long count = setting->text ? strtol(setting->text, &end, 10) : 0;
    *processes = (size_t)count;
    if (!setting->text || (!*end && count >= 1 && count <= MOST))
        return NULL;
    return error_new(arena, ERROR_INPUT, "write how many may run at once, such as 5000",
                     "%s takes a whole number from 1 to %d, not `%s`", setting->origin, MOST,
                     setting->text);
}

static const char *whole_path(Arena *arena, const ConfigValue *setting) {
    const char *home = getenv("HOME");
    const char *below_home = path_beneath("~", setting->text);
    return below_home && home ? path_join(arena, home, below_home)
                              : path_join(arena, setting->folder, setting->text);
}

static Error *read_writable(Arena *arena, const ConfigValue *setting, const char *root,
                            Strings *paths) {
    const char *path = NULL;
    if (path_resolve(arena, whole_path(arena, setting), &path))
        return error_new(arena, ERROR_INPUT, "create it, or name the folder that will hold it",
                         "%s names %s, which does not exist", setting->origin, setting->text);
    if (path_beneath(root, path))
        return error_new(arena, ERROR_INPUT,
                         "remove it: commands can write all of their own view of the project",
                         "%s names %s, which is part of the project", setting->origin,
                         setting->text);
    if (path_beneath(path, root))
        return error_new(arena, ERROR_INPUT, "name only the folder in it that the tests write",
                         "%s names %s, which holds the project itself", setting->origin,
                         setting->text);
    array_push(arena, paths, path);
    return NULL;
}

Error *allowance_read(Arena *arena, const AllowSection *allowance, const char *root,
                      Permits *permits) {
    TRY(read_switch(arena, &allowance->network, &permits->network));
    TRY(read_size(arena, &allowance->memory, &permits->memory));
    TRY(read_size(arena, &allowance->disk, &permits->disk));
    TRY(read_processes(arena, &allowance->processes, &permits->processes));
    array_each (socket, &allowance->sockets)
        // A server need not be running yet.
        array_push(arena, &permits->sockets, path_resolve_start(arena, whole_path(arena, socket)));
    array_each (path, &allowance->writes)
        TRY(read_writable(arena, path, root, &permits->writes));
    return NULL;
}
