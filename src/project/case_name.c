#include "project/case_name.h"

#include "os/file.h"

#include <ctype.h>
#include <string.h>

// A word goes before the shorter ones that start or end it.
static const char *const role_words[] = {
    [ROLE_INPUT] = "inputs input stdin in",
    [ROLE_OUTPUT] = "expected_output expected-output expected outputs output answers answer stdout "
                    "expect out ans exp",
    [ROLE_STATUS] = "status",
};

static bool has_word_at(Str text, size_t at, Str word) {
    return at + word.size <= text.size && strncasecmp(text.data + at, word.data, word.size) == 0;
}

static bool is_word(Str text, Str word) {
    return text.size == word.size && has_word_at(text, 0, word);
}

static bool is_separator(char byte) {
    return byte == '.' || byte == '_' || byte == '-' || byte == ' ';
}

static bool is_digit(char byte) {
    return isdigit((unsigned char)byte);
}

// As in 1.in, 1_input and 1in.
static bool match_suffix(Str stem, Str word, CaseName *found) {
    if (stem.size <= word.size || !has_word_at(stem, stem.size - word.size, word))
        return false;
    size_t end = stem.size - word.size;
    char before = stem.data[end - 1];
    found->name = str_slice(stem, 0, is_separator(before) ? end - 1 : end);
    found->by_extension = before == '.';
    return is_separator(before) || is_digit(before);
}

// As in input1, in_1 and input.
static bool match_prefix(Str stem, Str word, CaseName *found) {
    if (!has_word_at(stem, 0, word))
        return false;
    Str rest = str_from(stem, word.size);
    bool separated = rest.size && is_separator(rest.data[0]);
    *found = (CaseName){.name = str_from(rest, separated)};
    if (rest.size && !separated && !is_digit(rest.data[0]))
        return false;
    // input.c and output1.log are no cases, while input.1 is.
    for (size_t at = 0; at < rest.size; at++)
        if (rest.data[at] == '.' && (at + 1 == rest.size || !is_digit(rest.data[at + 1])))
            return false;
    return true;
}

static bool match_words(Str stem, bool (*match)(Str, Str, CaseName *), CaseName *found) {
    for (CaseRole role = ROLE_INPUT; role < ROLE_NONE; role++) {
        Str words = str_of(role_words[role]);
        for (Str word; str_next(&words, ' ', &word);) {
            if (match(stem, word, found)) {
                found->role = role;
                return role != ROLE_STATUS || found->by_extension;
            }
        }
    }
    return false;
}

static bool is_clutter(Str file) {
    return file.data[0] == '.' || file.data[0] == '#' || str_ends_with(file, STR("~")) ||
           has_word_at(file, 0, STR("readme")) || str_is_one_of(file, "Thumbs.db desktop.ini") ||
           str_ends_with(file, STR(":Zone.Identifier"));
}

CaseName case_name_of_file(const char *file, CaseRole folder_role) {
    Str stem = str_of(file);
    if (is_clutter(stem))
        return (CaseName){.role = ROLE_NONE};
    Str extension = str_of(path_extension(file));
    Str without_extension = str_slice(stem, 0, stem.size - extension.size);
    if (is_word(extension, STR(".txt")) || is_word(extension, STR(".dat")))
        stem = without_extension;
    CaseName found = {0};
    if (!match_words(stem, match_suffix, &found) && !match_words(stem, match_prefix, &found)) {
        bool numbered = extension.size > 1 && is_digit(extension.data[1]); // as in test.1
        return (CaseName){folder_role, numbered ? stem : without_extension, false};
    }
    if (folder_role != ROLE_NONE && found.role != ROLE_STATUS)
        found.role = folder_role;
    return found;
}

CaseRole case_role_of_folder(const char *folder) {
    for (CaseRole role = ROLE_INPUT; role <= ROLE_OUTPUT; role++) {
        Str words = str_of(role_words[role]);
        for (Str word; str_next(&words, ' ', &word);)
            if (is_word(str_of(folder), word))
                return role;
    }
    return ROLE_NONE;
}

// Moves past a run of digits, and returns it without its leading zeros.
static Str take_digits(const char **text) {
    *text += strspn(*text, "0");
    Str digits = {*text, strspn(*text, "0123456789")};
    *text += digits.size;
    return digits;
}

int case_name_order(const char *a, const char *b) {
    int tie = strcmp(a, b);
    while (*a || *b) {
        int order;
        if (is_digit(*a) && is_digit(*b)) {
            Str x = take_digits(&a);
            Str y = take_digits(&b);
            order = x.size != y.size ? ORDER(x.size, y.size) : memcmp(x.data, y.data, x.size);
        } else {
            order = (unsigned char)*a++ - (unsigned char)*b++;
        }
        if (order)
            return order;
    }
    return tie;
}
