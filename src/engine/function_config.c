#include "engine/function_config.h"

Config function_config(Arena *arena, const Target *project, const char *path, const char *name) {
    Config config = *project->config;
    config.function_file = path;
    config.function_name = name;
    config.build_command = config.test_command = config.command = NULL;
    config.cases = config.extract = config.reference = config.grammar = NULL;
    config.sources = config.files = config.test_patterns = config.programs = (Strings){0};
    config.configure_options = (Strings){0};
    config.fields = (Fields){0};
    config.examples = (Examples){0};
    config.relations = (RelationTexts){0};
    Strings built = target_compilations(arena, project, path).items[0].flags;
    config.c_flags = (Strings){0};
    array_each (flag, &built)
        array_push(arena, &config.c_flags, *flag);
    array_each (flag, &project->config->c_flags)
        array_push(arena, &config.c_flags, *flag);
    return config;
}
