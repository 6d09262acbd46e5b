// Flags may stand before the command, so each script first looks for that: the first word that is
// neither a flag nor the value of one.
#include "cli/help.h"

#include <string.h>

typedef enum {
    COMPLETE_NOTHING,
    COMPLETE_WORDS,
    COMPLETE_FILES,
    COMPLETE_FOLDERS,
    COMPLETE_REVISIONS
} CompletionKind;

// What can be completed in one place.
typedef struct {
    CompletionKind kind;
    const char *words; // with spaces between them
} Completion;

#define LIST_REVISIONS "git for-each-ref --format=\"%(refname:short)\" 2>/dev/null"

static Completion complete_value(const OptionInfo *option) {
    Str value = str_of(option->value ? option->value : "");
    return (Completion){option->choices                                   ? COMPLETE_WORDS
                        : str_is_one_of(value, "FILE FILE:NAME PATH CMD") ? COMPLETE_FILES
                        : str_is(value, "DIR")                            ? COMPLETE_FOLDERS
                        : str_is(value, "REV")                            ? COMPLETE_REVISIONS
                                                                          : COMPLETE_NOTHING,
                        option->choices};
}

static Completion complete_operands(Arena *arena, CommandId command) {
    const char *operands = command_table[command].operands;
    if (!strchr(operands, '|'))
        return (Completion){*operands ? COMPLETE_FILES : COMPLETE_NOTHING};
    return (Completion){COMPLETE_WORDS,
                        str_replace(arena, str_of(operands), STR("|"), STR(" ")).data};
}

static bool takes_next_word(const OptionInfo *option) {
    return option->type != TAKES_NOTHING && option->type != TAKES_OPTIONAL_COUNT;
}

static bool is_offered(const OptionInfo *option, CommandId command) {
    return option_applies(option, command) ||
           (command == COMMAND_NONE && strcmp(option->name, "-C") == 0);
}

static void add_names(Buffer *list, const OptionInfo *option, const char *separator) {
    buffer_format(list, "%s%s", list->size ? separator : "", option->name);
    if (option->alias)
        buffer_format(list, "%s%s", separator, option->alias);
}

static const char *flags_with_values(Arena *arena, const char *separator) {
    Buffer list = {.arena = arena};
    for (const OptionInfo *option = option_table; option->name; option++)
        if (takes_next_word(option))
            add_names(&list, option, separator);
    return buffer_str(&list).data;
}

// For the inside of single quotes, with a backslash before each of `special`.
static const char *quoted(Arena *arena, const char *text, const char *special) {
    Buffer out = {.arena = arena};
    for (; *text; text++) {
        buffer_add_string(&out, strchr(special, *text) ? "\\" : "");
        buffer_add(&out, *text == '\'' ? STR("'\\''") : (Str){text, 1});
    }
    return buffer_str(&out).data;
}

static const char *bash_action(Arena *arena, Completion completion) {
    switch (completion.kind) {
    case COMPLETE_NOTHING: break;
    case COMPLETE_WORDS: return format(arena, "offer=(-W '%s')", completion.words);
    case COMPLETE_FILES: return "compopt -o default";
    case COMPLETE_FOLDERS: return "compopt -o dirnames";
    // compgen would run what the name of a branch holds, were it not kept from expanding it.
    case COMPLETE_REVISIONS: return "refs=$(" LIST_REVISIONS "); offer=(-W '$refs')";
    }
    return ":";
}

static void add_bash_command(Buffer *out, CommandId command) {
    Buffer flags = {.arena = out->arena};
    Buffer names = {.arena = out->arena};
    for (const OptionInfo *option = option_table; option->name; option++)
        if (is_offered(option, command))
            add_names(&flags, option, " ");
    for (CommandId each = 0; each < COMMAND_NONE; each++)
        buffer_format(&names, "%s%s", each ? " " : "", command_table[each].name);
    bool is_known = command < COMMAND_NONE;
    const char *name = is_known ? command_table[command].name : "";
    Completion operands = is_known ? complete_operands(out->arena, command)
                                   : (Completion){COMPLETE_WORDS, buffer_str(&names).data};
    buffer_format(out, "        %s:-*) offer=(-W '%s') ;;\n        %s:*) %s ;;\n", name,
                  buffer_str(&flags).data, name, bash_action(out->arena, operands));
}

void completions_write_bash(Buffer *out) {
    buffer_format(out,
                  "# shellcheck shell=bash disable=SC2016,SC2034\n"
                  "_darn() {\n"
                  "    local word=$2 before=$3 command='' offer=() refs i\n"
                  "    # bash splits --flag=value into three words.\n"
                  "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                  "    for ((i = 1; i < COMP_CWORD; i++)); do\n"
                  "        case ${COMP_WORDS[i]} in\n"
                  "        %s | =) [[ ${COMP_WORDS[i + 1]} == = ]] || ((++i)) ;;\n"
                  "        -* | help) ;;\n"
                  "        *) command=${COMP_WORDS[i]} && break ;;\n"
                  "        esac\n"
                  "    done\n"
                  "    case $before in\n",
                  flags_with_values(out->arena, " | "));
    for (const OptionInfo *option = option_table; option->name; option++) {
        Buffer names = {.arena = out->arena};
        add_names(&names, option, " | ");
        if (takes_next_word(option))
            buffer_format(out, "    %s) %s ;;\n", buffer_str(&names).data,
                          bash_action(out->arena, complete_value(option)));
    }
    buffer_add_string(out, "    *)\n        case $command:$word in\n");
    for (CommandId command = 0; command <= COMMAND_NONE; command++)
        add_bash_command(out, command);
    buffer_add_string(out,
                      "        esac\n"
                      "        ;;\n"
                      "    esac\n"
                      "    COMPREPLY=()\n"
                      "    ((${#offer[@]} == 0)) ||\n"
                      "        mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")\n"
                      "}\n"
                      "complete -F _darn darn\n");
}

static const char *zsh_action(Arena *arena, Completion completion) {
    switch (completion.kind) {
    case COMPLETE_NOTHING: break;
    case COMPLETE_WORDS: return format(arena, "(%s)", completion.words);
    case COMPLETE_FILES: return "_files";
    case COMPLETE_FOLDERS: return "_files -/";
    case COMPLETE_REVISIONS: return "{compadd -- ${(f)\"$(" LIST_REVISIONS ")\"}}";
    }
    return " ";
}

static void add_zsh_option(Buffer *out, const OptionInfo *option, const char *name) {
    Arena *arena = out->arena;
    bool is_long = name[1] == '-';
    const char *joint = option->type == TAKES_OPTIONAL_COUNT ? "=-"
                        : !takes_next_word(option)           ? ""
                        : is_long                            ? "="
                                                             : "+";
    buffer_format(out, "        '%s%s%s[%s]", option->type == TAKES_TEXTS ? "*" : "", name, joint,
                  quoted(arena, option->help, "[]:\\"));
    if (option->value)
        buffer_format(out, "%s%s:%s",
                      takes_next_word(option) ? ":" : "::", quoted(arena, option->value, ":"),
                      quoted(arena, zsh_action(arena, complete_value(option)), ":"));
    buffer_add_string(out, "'\n");
}

static void add_zsh_command(Buffer *out, CommandId command) {
    bool is_known = command < COMMAND_NONE;
    buffer_format(out, "%s)\n    specs=(\n", is_known ? command_table[command].name : "*");
    for (const OptionInfo *option = option_table; option->name; option++) {
        if (is_offered(option, command))
            add_zsh_option(out, option, option->name);
        if (is_offered(option, command) && option->alias)
            add_zsh_option(out, option, option->alias);
    }
    Completion completion =
        is_known ? complete_operands(out->arena, command) : (Completion){COMPLETE_NOTHING};
    if (completion.kind != COMPLETE_NOTHING)
        buffer_format(out, "        '%s: :%s'\n", completion.kind == COMPLETE_WORDS ? "2" : "*",
                      zsh_action(out->arena, completion));
    buffer_add_string(out, "    )\n    ;;\n");
}

void completions_write_zsh(Buffer *out) {
    buffer_format(out,
                  "#compdef darn\n"
                  "local command i\n"
                  "local -a specs darn_commands\n"
                  "for ((i = 2; i < CURRENT; i++)); do\n"
                  "    case $words[i] in\n"
                  "    %s) ((++i)) ;;\n"
                  "    -*) ;;\n"
                  "    *) command=$words[i] && break ;;\n"
                  "    esac\n"
                  "done\n"
                  "darn_commands=(\n",
                  flags_with_values(out->arena, " | "));
    for (CommandId command = 0; command < COMMAND_NONE; command++)
        buffer_format(out, "    '%s:%s'\n", command_table[command].name,
                      quoted(out->arena, command_table[command].summary, ""));
    buffer_add_string(out, ")\ncase $command in\n");
    for (CommandId command = 0; command <= COMMAND_NONE; command++)
        add_zsh_command(out, command);
    buffer_add_string(out, "esac\n_arguments -S $specs '1: :{_describe command darn_commands}'\n");
}

static const char *fish_action(Arena *arena, Completion completion) {
    switch (completion.kind) {
    case COMPLETE_NOTHING: break;
    case COMPLETE_WORDS: return format(arena, "-f -a '%s'", completion.words);
    case COMPLETE_FILES: return "-F";
    case COMPLETE_FOLDERS: return "-f -a '(__fish_complete_directories)'";
    case COMPLETE_REVISIONS: return "-f -a '(" LIST_REVISIONS ")'";
    }
    return "-f";
}

static void add_fish_option(Buffer *out, const OptionInfo *option) {
    buffer_add_string(out, "complete -c darn -n '__darn_is");
    for (CommandId command = 0; command <= COMMAND_NONE; command++)
        if (is_offered(option, command))
            buffer_format(out, " %s",
                          command < COMMAND_NONE ? command_table[command].name : "none");
    bool is_long = option->name[1] == '-';
    buffer_format(out, "' %s %s", is_long ? "-l" : "-s", option->name + 1 + is_long);
    if (option->alias)
        buffer_format(out, " -s %s", option->alias + 1);
    if (takes_next_word(option))
        buffer_format(out, " -r %s", fish_action(out->arena, complete_value(option)));
    buffer_format(out, " -d '%s'\n", quoted(out->arena, option->help, "\\"));
}

void completions_write_fish(Buffer *out) {
    buffer_format(out,
                  "function __darn_is\n"
                  "    set -l skips\n"
                  "    for word in (commandline -opc)[2..]\n"
                  "        if test -n \"$skips\"\n"
                  "            set skips\n"
                  "        else if contains -- $word %s\n"
                  "            set skips 1\n"
                  "        else if not string match -qr -- '^(-|help$)' $word\n"
                  "            contains -- $word $argv\n"
                  "            return\n"
                  "        end\n"
                  "    end\n"
                  "    contains none $argv\n"
                  "end\n",
                  flags_with_values(out->arena, " "));
    for (CommandId command = 0; command < COMMAND_NONE; command++) {
        const CommandInfo *info = &command_table[command];
        buffer_format(out, "complete -c darn -n '__darn_is none' -f -a %s -d '%s'\n", info->name,
                      quoted(out->arena, info->summary, "\\"));
        buffer_format(out, "complete -c darn -n '__darn_is %s' %s\n", info->name,
                      fish_action(out->arena, complete_operands(out->arena, command)));
    }
    for (const OptionInfo *option = option_table; option->name; option++)
        add_fish_option(out, option);
}
