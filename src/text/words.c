#include "text/words.h"

#include "os/file.h"

#include <ctype.h>
#include <string.h>

// A word ends at a space, and with `knows_operators` at an operator, but then not within
// parentheses. Clears `*is_plain` when a shell would do more with it than take its quotes away.
static Word next_word(Arena *arena, const char **cursor, bool knows_operators, bool *is_plain) {
    const char *ends = knows_operators ? " \t\n;&|" : " \t\n";
    const char *at = *cursor;
    Buffer text = {.arena = arena};
    int depth = 0;
    for (char quote = 0; *at && (quote || depth || !strchr(ends, *at)); at++) {
        depth += quote || !knows_operators ? 0 : (*at == '(') - (*at == ')' && depth);
        *is_plain &= quote == '\'' || !strchr(quote ? "$`" : "$`;&|<>()", *at);
        if (*at == '\\' && at[1] && quote != '\'' && (!quote || strchr("\"\\", at[1])))
            buffer_add_byte(&text, *++at);
        else if (*at == quote || (!quote && strchr("\"'", *at)))
            quote = (char)(quote ? 0 : *at);
        else
            buffer_add_byte(&text, *at);
    }
    Word word = {{*cursor, (size_t)(at - *cursor)}, buffer_str(&text)};
    *cursor = at;
    return word;
}

bool words_split(Arena *arena, const char *text, Strings *words) {
    bool is_plain = true;
    while (text && *(text += strspn(text, " \t\n")))
        array_push(arena, words, next_word(arena, &text, false, &is_plain).text.data);
    return is_plain;
}

Words words_next_command(Arena *arena, const char **cursor, Str *after) {
    Words words = {0};
    bool is_redirected = false;
    while (*(*cursor += strspn(*cursor, " \t")) && !strchr("\n;&|", **cursor)) {
        Word word = next_word(arena, cursor, true, &(bool){true});
        // As in 2>&1.
        if (str_ends_with(word.typed, STR(">")) && **cursor == '&')
            ++*cursor;
        is_redirected |= word.typed.data[isdigit((unsigned char)*word.typed.data) != 0] == '>';
        if (!is_redirected)
            array_push(arena, &words, word);
    }
    *after = (Str){*cursor, strspn(*cursor, "\n;&|")};
    *cursor += after->size;
    return words;
}

Words words_from(Words words, size_t start) {
    return start < words.count ? (Words){words.items + start, words.count - start} : (Words){0};
}

const char *words_as_typed(Arena *arena, Words words) {
    Buffer text = {.arena = arena};
    array_each (word, &words)
        buffer_format(&text, " %.*s", STR_ARG(word->typed));
    return buffer_str(&text).data;
}

bool word_is_flag(Word word) {
    return str_starts_with(word.text, STR("-"));
}

bool word_is_assignment(const char *text) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_')
        size++;
    return size > 0 && text[size] == '=';
}

bool words_have(Words words, const char *text) {
    array_each (word, &words)
        if (str_is(word->text, text))
            return true;
    return false;
}

bool word_is_program(Word word, const char *names) {
    return word.text.size > 0 && str_is_one_of(str_of(path_name(word.text.data)), names);
}

bool word_is_plain(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (!isalnum((unsigned char)text.data[i]) && !strchr("@:./_-", text.data[i]))
            return false;
    return text.size > 0;
}
