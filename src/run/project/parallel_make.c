#include "run/project/parallel_make.h"

#include "jobs.h"
#include "os/file.h"
#include "os/thread.h"
#include "run/project/cache.h"

#include <unistd.h>

// With no more sources, there is less to gain than a second attempt would cost.
enum { FEW_SOURCES = 4 };

static const char stored_name[] = "serial-make";

static const char *table_of(const Builder *builder) {
    return path_join(builder->arena, box_shelf(builder->box), "jobs");
}

// CMake and Meson run jobs in parallel themselves, and a command with -j has chosen how many.
bool parallel_make_is_worth_trying(const Builder *builder, size_t sources) {
    const Recipe *recipe = &builder->project->recipe;
    Str command = str_of(strings_join(builder->arena, recipe->build, " "));
    return recipe->system == SYSTEM_COMMANDS && !builder->project->is_serial &&
           sources > FEW_SOURCES && thread_core_count() > 1 &&
           !str_contains_any(command, " -j| --jobs|cmake |ninja ");
}

// A job that fails for a race must not keep the other from showing that. make expands the variable
// once as it reads it. With --output-sync, make 4.3 crashes where it cannot write in /tmp.
Error *parallel_make_begin(const Builder *builder, Command *command) {
    Arena *arena = builder->arena;
    const char *table = table_of(builder);
    TRY(shelf_write(arena, builder->box, path_name(table), STR("")));
    if (truncate(table, JOB_FILES * sizeof(JobFile)) != 0)
        return file_error(arena, "write", table);
    project_set(arena, command, JOBS_VARIABLE, table);
    project_set(arena, command, JOB_VARIABLE, "");
    project_set(arena, command, "GNUMAKEFLAGS",
                format(arena,
                       "-j%zu --keep-going "
                       "--eval=DARN_ABOVE:=$$(" JOB_VARIABLE ") "
                       "--eval=export\\ " JOB_VARIABLE "=$$(DARN_ABOVE)" JOB_SEPARATOR
                       "$$(abspath\\ $$@)",
                       thread_core_count()));
    builder_preload(builder, "jobs.so", command);
    return NULL;
}

bool parallel_make_has_raced(const Builder *builder) {
    return unlink(table_of(builder)) != 0;
}

void parallel_make_give_up(ProjectState *project) {
    project->is_serial = true;
    cache_keep(project, stored_name, (Strs){&STR("yes"), 1});
}

void parallel_make_recall(Arena *arena, ProjectState *project) {
    if (cache_recall(arena, project, stored_name).count)
        project->is_serial = true;
    else if (project->is_serial)
        parallel_make_give_up(project);
}
