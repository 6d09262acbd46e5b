#include "project/git.h"

#include "os/tool.h"
#include "text/words.h"

// A partial clone would fetch what it lacks. git-lfs writes into the repository whenever it runs,
// which it would for a file that is as new as the index.
static const char invocation[] =
    "git --no-optional-locks --literal-pathspecs -c core.fsmonitor= -c protocol.allow=never "
    "-c filter.lfs.process= -c filter.lfs.clean= -c filter.lfs.required=false -C";

Error *git_try(const GitRepository *repository, const char *fixed, Strings operands, Str input,
               Finished *finished) {
    Arena *arena = repository->arena;
    Strings arguments = {0};
    words_split(arena, invocation, &arguments);
    array_push(arena, &arguments, repository->root);
    words_split(arena, fixed, &arguments);
    array_append(arena, &arguments, operands);
    return tool_run(arena, arguments, input, repository->stop, finished);
}

Error *git_failed(const GitRepository *repository, const Finished *finished) {
    Arena *arena = repository->arena;
    if (str_contains(finished->errors, STR("not a git repository")))
        return error_new(arena, ERROR_INPUT,
                         "run darn in a repository; without one, give the change as a diff",
                         "%s is not in a git repository", repository->root);
    if (str_contains(finished->errors, STR("promisor remote")))
        return error_new(arena, ERROR_INPUT,
                         "darn fetches nothing; `git diff REVISION` fetches the files that differ",
                         "the repository is a partial clone, and lacks files of that revision");
    return error_new(arena, ERROR_INPUT, "check that `git status` works in the project",
                     "git cannot read the repository: %.*s", STR_ARG(str_trim(finished->errors)));
}

Error *git_run(const GitRepository *repository, const char *fixed, Strings operands, Str input,
               Str *output) {
    Finished finished;
    TRY(git_try(repository, fixed, operands, input, &finished));
    *output = finished.output;
    return finished_succeeded(&finished) ? NULL : git_failed(repository, &finished);
}
