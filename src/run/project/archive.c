#include "run/project/archive.h"

#include "run/project/project.h"
#include "sandbox/relocate.h"

#include <inttypes.h>

enum { SECOND = 1000000000 };

Error *archive_pack(Arena *arena, Box *box, const char *archive, ArchiveChoice choice) {
    const char *since =
        format(arena, "--newer%s=@%" PRId64 ".%09" PRId64, choice.is_by_content ? "-mtime" : "",
               choice.since / SECOND, choice.since % SECOND);
    return project_run_tool(arena, box,
                            STRINGS("tar", "--create", "--format=pax", "--file", archive, since,
                                    "--exclude=.git", "--exclude=node_modules", "--no-wildcards",
                                    "--exclude-from",
                                    choice.left_out ? choice.left_out : "/dev/null", "."),
                            NULL);
}

Error *archive_unpack(Arena *arena, Box *box, const char *archive, const char *origin,
                      Strings left_out, bool *is_partial) {
    Strings arguments = STRINGS("tar", "--extract", "--no-same-owner", "--no-overwrite-dir",
                                "--file", archive, "--no-wildcards");
    array_each (path, &left_out)
        array_push(arena, &arguments, format(arena, "--exclude=./%s", *path));
    TRY(project_run_tool(arena, box, arguments, NULL));
    return relocate_files(box, arena, origin, is_partial);
}
