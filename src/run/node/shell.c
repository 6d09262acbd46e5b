#include "run/node/shell.h"

#include "os/file.h"
#include "run/node/manifest.h"

#include <string.h>

const char *npm_path_in_box(Arena *arena, const Target *target, const Box *box, const char *path) {
    const char *inner = path_beneath(target->config->root, path);
    return !inner ? path : *inner ? path_join(arena, box_tree(box), inner) : box_tree(box);
}

// As npm has it while it runs a script.
static const char *search_path(Arena *arena, const char *folder) {
    Buffer path = {.arena = arena};
    for (; strcmp(folder, "/") != 0; folder = path_folder(arena, folder))
        buffer_format(&path, "%s/node_modules/.bin:", folder);
    buffer_add_string(&path, getenv("PATH") ? getenv("PATH") : DEFAULT_PATH);
    return buffer_str(&path).data;
}

static void add_program(Arena *arena, const char *variable, const char *name, Strings *variables) {
    const char *program = path_find_program(arena, name);
    if (program && !path_resolve(arena, program, &program))
        array_push(arena, variables, format(arena, "%s=%s", variable, program));
}

// What npm 7 and later tell a script. One that another script calls sets its own event.
static void add_npm_variables(Arena *arena, const Target *target, const Box *box,
                              const char *folder, Strings *variables) {
    const char *package = package_nearest(arena, folder);
    if (!package)
        return;
    ManifestMembers fields = manifest_leaves(arena, path_join(arena, package, "package.json"),
                                             "name version config engines bin", '_');
    const char *inner = npm_path_in_box(arena, target, box, package);
    const char *script = package_script(arena, package, "test");

    array_each (field, &fields)
        array_push(arena, variables, format(arena, "npm_package_%s=%s", field->name, field->text));
    strings_add(arena, variables,
                format(arena, "npm_package_json=%s", path_join(arena, inner, "package.json")),
                format(arena, "npm_config_local_prefix=%s", inner), "npm_lifecycle_event=test",
                format(arena, "npm_lifecycle_script=%s", script ? script : ""), "npm_command=test",
                format(arena, "INIT_CWD=%s", box_tree(box)));
    add_program(arena, "npm_execpath", "npm", variables);
    add_program(arena, "npm_node_execpath", "node", variables);
    add_program(arena, "NODE", "node", variables);
}

// Only the user's own words are shell text. Our paths are its arguments.
Strings npm_shell(Arena *arena, const Target *target, const Box *box, const char *folder,
                  const char *text) {
    const char *inner = npm_path_in_box(arena, target, box, folder);
    const char *script = format(arena, "cd \"$1\" && PATH=$2 && shift 2 && %s", text);

    Strings arguments = {0};
    array_push(arena, &arguments, "env");
    add_npm_variables(arena, target, box, folder, &arguments);
    strings_add(arena, &arguments, "sh", "-c", script, "sh", inner, search_path(arena, inner));
    return arguments;
}
