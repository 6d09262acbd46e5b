// Parses the command line by the tables of option_table.c.
#include "cli/options.h"

#include "text/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

enum { LARGEST_COUNT = 1000000, MOST_JOBS = 1024 };

typedef struct {
    Arena *arena;
    CliOptions *options;
    size_t at;
    Array(const OptionInfo *) given;
} OptionParser;

static const OptionInfo *find_option(Str name) {
    for (const OptionInfo *option = option_table; option->name; option++)
        if (str_is(name, option->name) || (option->alias && str_is(name, option->alias)))
            return option;
    return NULL;
}

static const char *help_hint(const OptionParser *parser) {
    CommandId command = parser->options->command;
    return command == COMMAND_NONE
               ? "see `darn --help`"
               : format(parser->arena, "see `darn %s --help`", command_table[command].name);
}

// `prefix` is put before the suggestion.
static Error *unknown(const OptionParser *parser, const char *what, const char *nearest,
                      const char *prefix) {
    const char *hint = nearest ? format(parser->arena, "did you mean `%s%s`?", prefix, nearest)
                               : help_hint(parser);
    return error_new(parser->arena, ERROR_INPUT, hint, "unknown %s", what);
}

static Error *unknown_option(const OptionParser *parser, Str name) {
    Buffer names = {.arena = parser->arena};
    for (const OptionInfo *option = option_table; option->name; option++)
        if (option->name[1] == '-')
            buffer_format(&names, "%s%s", names.size ? " " : "", option->name + 2);
    Str bare = str_from(name, str_starts_with(name, STR("--")) ? 2 : 1);
    return unknown(parser, format(parser->arena, "flag `%.*s`", STR_ARG(name)),
                   spelling_nearest(parser->arena, bare, buffer_str(&names).data), "--");
}

static bool read_number(Arena *arena, Str text, uint64_t *number) {
    const char *digits = str_terminated(arena, text);
    errno = 0;
    *number = strtoull(digits, NULL, 10);
    return text.size && strspn(digits, "0123456789") == text.size && errno == 0;
}

static bool read_count(Arena *arena, Str text, size_t *count) {
    uint64_t number;
    bool valid = read_number(arena, text, &number) && number >= 1 && number <= LARGEST_COUNT;
    *count = (size_t)number;
    return valid;
}

static bool read_seconds(const char *text, double *seconds) {
    char *end;
    *seconds = strtod(text, &end);
    return !*end && isfinite(*seconds) && *seconds > 0;
}

static bool read_share(const char *text, CliShare *share) {
    char *end;
    *share = (CliShare){strtod(text, &end), true};
    return !*end && share->value >= 0 && share->value <= 1;
}

static bool read_shard(Arena *arena, Str text, CliShard *shard) {
    Str number;
    return str_next(&text, '/', &number) && read_count(arena, number, &shard->number) &&
           read_count(arena, text, &shard->count) && shard->number <= shard->count;
}

// Returns what the value should have been, or NULL when it is good.
static const char *store(const OptionParser *parser, const OptionInfo *option, const char *value) {
    Arena *arena = parser->arena;
    void *field = (char *)parser->options + option->offset;
    switch (option->type) {
    case TAKES_NOTHING: *(bool *)field = true; return value ? "no value" : NULL;
    case TAKES_TEXT: *(const char **)field = value; return NULL;
    case TAKES_TEXTS: array_push(arena, (Strings *)field, value); return NULL;
    case TAKES_SEED:
        return read_number(arena, str_of(value), field) ? NULL : "a whole number below 2^64";
    case TAKES_COUNT:
    case TAKES_OPTIONAL_COUNT:
        return read_count(arena, str_of(value ? value : "1"), field)
                   ? NULL
                   : "a whole number from 1 to 1000000";
    case TAKES_SECONDS:
        return read_seconds(value, field) ? NULL : "a number of seconds above 0, such as 2.5";
    case TAKES_SHARE: return read_share(value, field) ? NULL : "a number from 0 to 1, such as 0.9";
    case TAKES_SHARD:
        return read_shard(arena, str_of(value), field) ? NULL
                                                       : "K/N with K from 1 to N, such as 2/8";
    }
    return NULL;
}

// The next word, unless it is a flag: a value such as -?\d+ may start with a dash.
static const char *take_value(OptionParser *parser) {
    Strings words = parser->options->words;
    if (parser->at == words.count || find_option(str_of(words.items[parser->at])))
        return NULL;
    return words.items[parser->at++];
}

static void note_given(OptionParser *parser, const OptionInfo *option) {
    array_push(parser->arena, &parser->given, option);
    if (option->offset == offsetof(CliOptions, flags.folder))
        parser->options->names_folder = true;
    else if (option->offset - offsetof(CliOptions, flags) < sizeof(Flags))
        parser->options->names_project = true;
}

static Error *read_option(OptionParser *parser, const char *word) {
    Str name = {word, strcspn(word, "=")};
    const char *value = word[name.size] ? word + name.size + 1 : NULL;
    const OptionInfo *option = find_option(name);
    const OptionInfo *short_option = find_option((Str){word, 2});
    // A value may follow a short flag at once, as in -Csrc and -j4, but -json is a typo.
    if (!option && short_option &&
        (short_option->type == TAKES_TEXT || isdigit((unsigned char)word[2]))) {
        option = short_option;
        value = word + 2;
    }
    if (!option)
        return unknown_option(parser, name);
    if (option->type != TAKES_NOTHING && option->type != TAKES_OPTIONAL_COUNT) {
        value = value ? value : take_value(parser);
        if (!value || !*value)
            return error_new(parser->arena, ERROR_INPUT,
                             format(parser->arena, "write `%s %s`", option->name, option->value),
                             "%s needs a value", option->name);
    }
    const char *wanted = store(parser, option, value);
    if (wanted)
        return error_new(parser->arena, ERROR_INPUT, help_hint(parser), "%s takes %s, not `%s`",
                         option->name, wanted, value);
    note_given(parser, option);
    return NULL;
}

static Error *read_command(const OptionParser *parser, const char *word) {
    if (strcmp(word, "help") == 0) {
        parser->options->help = true;
        return NULL;
    }
    Buffer names = {.arena = parser->arena};
    for (CommandId command = 0; command < COMMAND_NONE; command++) {
        if (strcmp(word, command_table[command].name) == 0) {
            parser->options->command = command;
            return NULL;
        }
        buffer_format(&names, "%s%s", names.size ? " " : "", command_table[command].name);
    }
    return unknown(parser, format(parser->arena, "command `%s`", word),
                   spelling_nearest(parser->arena, str_of(word), buffer_str(&names).data), "darn ");
}

static Error *check_whole(OptionParser *parser) {
    const CliOptions *options = parser->options;
    if (options->help || options->version)
        return NULL;
    if (options->command == COMMAND_NONE)
        return error_new(parser->arena, ERROR_INPUT, "try `darn fix`, or see `darn --help`",
                         "no command was given");
    array_each (option, &parser->given)
        if (!option_applies(*option, options->command))
            return error_new(parser->arena, ERROR_INPUT, help_hint(parser),
                             "`darn %s` does not take %s", command_table[options->command].name,
                             (*option)->name);
    if (options->jobs > MOST_JOBS)
        return error_new(parser->arena, ERROR_INPUT, "leave it out to use every core",
                         "--jobs takes at most %d", MOST_JOBS);
    if (options->command == COMMAND_BATCH && options->operands.count == 0)
        return error_new(parser->arena, ERROR_INPUT, "name program files or project folders",
                         "`darn batch` needs at least one PATH");
    if (options->command == COMMAND_MERGE && options->operands.count == 0)
        return error_new(parser->arena, ERROR_INPUT, "name the files that `darn batch` wrote",
                         "`darn merge` needs at least one FILE");
    if (options->hint && (options->apply || options->interactive))
        return error_new(parser->arena, ERROR_INPUT, "leave out one of the two",
                         "%s would give away the patch that --hint keeps back",
                         options->apply ? "--apply" : "--interactive");
    return NULL;
}

Error *options_parse(Arena *arena, Strings words, CliOptions *options) {
    *options = (CliOptions){.command = COMMAND_NONE, .words = words, .flags.folder = "."};
    for (size_t i = 0; i < words.count && strcmp(words.items[i], "--") != 0; i++)
        options->json |= strcmp(words.items[i], "--json") == 0;
    OptionParser parser = {.arena = arena, .options = options};
    for (bool flags_ended = false; parser.at < words.count;) {
        const char *word = words.items[parser.at++];
        if (!flags_ended && strcmp(word, "--") == 0)
            flags_ended = true;
        else if (!flags_ended && word[0] == '-' && word[1])
            TRY(read_option(&parser, word));
        else if (options->command == COMMAND_NONE)
            TRY(read_command(&parser, word));
        else
            array_push(arena, &options->operands, word);
    }
    return check_whole(&parser);
}
