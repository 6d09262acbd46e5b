#include "run/runners/command/template.h"

#include "text/words.h"

#include <ctype.h>
#include <string.h>

static const char shell_words[] =
    "! . : case cd command echo eval exec exit export for if printf read set test ulimit umask "
    "until while {";

static const char *extension_at(Arena *arena, const char *text) {
    size_t size = *text == '.';
    while (size && isalnum((unsigned char)text[size]))
        size++;
    return str_terminated(arena, (Str){text, size});
}

// The variable for the place that starts `text`, whose size it sets; or NULL.
static const char *take_place(Arena *arena, Template *template, Str text, size_t *size) {
    *size = str_find(text, STR("}")) + 1;
    Str place = str_slice(text, 0, *size);
    if (str_is(place, "{file}")) {
        template->takes_file = true;
        template->extension = extension_at(arena, text.data + *size);
        return "${darn_file}";
    }
    template->takes_text |= str_is(place, "{input}");
    template->takes_words |= str_is(place, "{args}");
    return str_is(place, "{input}") ? "${darn_input}" : str_is(place, "{args}") ? "$@" : NULL;
}

// Turns each place into a variable, in double quotes wherever it stands. Says whether the text
// holds anything else that only a shell understands.
static bool write_script(Template *template, const char *text, Buffer *script) {
    bool needs_shell = false;
    char quote = 0;
    for (const char *at = text; *at;) {
        size_t size = 1;
        const char *variable = *at == '{' && (at == text || at[-1] != '$' || quote == '\'')
                                   ? take_place(script->arena, template, str_of(at), &size)
                                   : NULL;
        if (variable) {
            const char *around = quote == '\'' ? "'\"" : quote ? "" : "\"";
            buffer_format(script, "%s%s%s", around, variable, quote == '\'' ? "\"'" : around);
            needs_shell |= quote && strcmp(variable, "$@") == 0;
        } else {
            size = *at == '\\' && at[1] && quote != '\'' ? 2 : 1;
            buffer_add_bytes(script, at, size);
            needs_shell |= quote != '\'' && strchr(quote ? "$`\\" : "$`\\|&;<>()*?[~#\n", *at);
            if (*at == quote || (!quote && strchr("\"'", *at)))
                quote = (char)(quote ? 0 : *at);
        }
        at += size;
    }
    return needs_shell || quote;
}

Template template_read(Arena *arena, const char *text) {
    Template template = {.extension = ""};
    Buffer script = {.arena = arena};
    buffer_add_string(&script, "darn_file=$1 darn_input=$2; shift 2; ");
    bool needs_shell = write_script(&template, text, &script);
    Strings words = {0};
    words_split(arena, text, &words);
    array_each (word, &words) {
        bool sets = template.words.count == 0 && word_is_assignment(*word);
        array_push(arena, sets ? &template.settings : &template.words, *word);
        needs_shell |= (sets && strchr(*word, '{')) ||
                       (strstr(*word, "{args}") && strcmp(*word, "{args}") != 0);
    }
    if (needs_shell || template.words.count == 0 ||
        str_is_one_of(str_of(template.words.items[0]), shell_words))
        template.script = buffer_str(&script).data;
    return template;
}

static const char *fill_word(Arena *arena, const char *word, const char *file, const char *text) {
    Buffer filled = {.arena = arena};
    while (*word) {
        bool is_file = str_starts_with(str_of(word), STR("{file}"));
        if (is_file || str_starts_with(str_of(word), STR("{input}"))) {
            buffer_add_string(&filled, is_file ? file : text);
            word = strchr(word, '}') + 1;
        } else {
            buffer_add_byte(&filled, *word++);
        }
    }
    return buffer_str(&filled).data;
}

Strings template_fill(Arena *arena, const Template *template, const char *file, Str input) {
    const char *text = str_terminated(arena, input);
    Strings arguments = {0};
    if (template->script) {
        strings_add(arena, &arguments, "/bin/sh", "-c", template->script, "sh", file,
                    template->takes_text ? text : "");
        words_split(arena, template->takes_words ? text : NULL, &arguments);
        return arguments;
    }
    array_each (word, &template->words) {
        if (strcmp(*word, "{args}") == 0)
            words_split(arena, text, &arguments);
        else
            array_push(arena, &arguments, fill_word(arena, *word, file, text));
    }
    return arguments;
}
