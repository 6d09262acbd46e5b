#include "project/case_name.h"

#include "os/file.h"

#include <ctype.h>
#include <string.h>

// A word goes before the shorter ones that start or end it.
static const char *const role_words[] = {
    [CASE_ROLE_INPUT] = "inputs input stdin in",
    [CASE_ROLE_OUTPUT] =
        "expected_outputs expected-outputs expected_output expected-output expected "
        "outputs output answers answer stdout expect out ans exp",
    [CASE_ROLE_STATUS] = "status",
};

// These are too common to give a role to a file that has no partner.
static const char *const loose_role_words[] = {
    [CASE_ROLE_INPUT] = "inp ins",
    [CASE_ROLE_OUTPUT] =
        "outs sol solution solutions res result results ok ref gold golden correct cor",
    [CASE_ROLE_STATUS] = "",
};
// These are more often a part of a case's own name.
static const char *const rare_role_words[] = {
    [CASE_ROLE_INPUT] = "i q question questions",
    [CASE_ROLE_OUTPUT] = "o a ou outp soln good right want wanted cmp std key approved",
    [CASE_ROLE_STATUS] = "",
};
static const char filler_words[] =
    "test tests case cases testcase testcases sample samples example "
    "examples data file files t tc";
static const char data_extensions[] = ".txt .dat .data .text .json .csv .tsv .xml .test .tst .t";
static const char harmless_extensions[] =
    ".c .h .cc .cpp .hpp .java .py .pyc .js .cjs .mjs .jsx .ts .cts .mts .tsx .sh .bat .o .d .so "
    ".exe .class .md .rst .tex .pdf .html .png .jpg .jpeg .gif .svg .yml .yaml .toml .ini .cfg "
    ".cmake .mk .bnf .desc .hint .diff .patch .bak .orig .swp .log";

static bool has_word_at(Str text, size_t at, Str word) {
    return at + word.size <= text.size && strncasecmp(text.data + at, word.data, word.size) == 0;
}

static bool is_word(Str text, Str word) {
    return text.size == word.size && has_word_at(text, 0, word);
}

static bool is_among(Str word, const char *words) {
    Str rest = str_of(words);
    for (Str each; str_next(&rest, ' ', &each);)
        if (is_word(word, each))
            return true;
    return false;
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
    for (CaseRole role = CASE_ROLE_INPUT; role < CASE_ROLE_NONE; role++) {
        Str words = str_of(role_words[role]);
        for (Str word; str_next(&words, ' ', &word);) {
            if (match(stem, word, found)) {
                found->role = role;
                return role != CASE_ROLE_STATUS || found->by_extension;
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

bool case_name_is_of_a_build(const char *file) {
    return str_is_one_of(str_of(file), "a.out Makefile.in config.h.in MANIFEST.in requirements.in "
                                       "config.status gmon.out nohup.out");
}

bool case_name_is_harmless(const char *file) {
    Str name = str_of(file);
    return is_clutter(name) || path_has_extension(file, harmless_extensions) ||
           has_word_at(name, 0, STR("licen")) ||
           str_is_one_of(name, "Makefile makefile CMakeLists.txt meson.build package.json "
                               "package-lock.json requirements.txt");
}

CaseName case_name_of_file(const char *file, CaseRole folder_role) {
    Str stem = str_of(file);
    if (is_clutter(stem))
        return (CaseName){.role = CASE_ROLE_NONE};
    Str extension = str_of(path_extension(file));
    Str without_extension = str_slice(stem, 0, stem.size - extension.size);
    if (is_word(extension, STR(".txt")) || is_word(extension, STR(".dat")))
        stem = without_extension;
    CaseName found = {0};
    if (!match_words(stem, match_suffix, &found) && !match_words(stem, match_prefix, &found)) {
        bool numbered = extension.size > 1 && is_digit(extension.data[1]); // as in test.1
        return (CaseName){folder_role, numbered ? stem : without_extension, false};
    }
    if (folder_role != CASE_ROLE_NONE && found.role != CASE_ROLE_STATUS)
        found.role = folder_role;
    return found;
}

CaseRole case_role_of_folder(const char *folder) {
    for (CaseRole role = CASE_ROLE_INPUT; role <= CASE_ROLE_OUTPUT; role++)
        if (is_among(str_of(folder), role_words[role]))
            return role;
    return CASE_ROLE_NONE;
}

static bool is_boundary(char byte) {
    return is_separator(byte) || byte == '/' || byte == '(' || byte == ')';
}

// Moves the next number or word, as of sampleInput_03, and the bytes that come before it.
static bool next_token(Str *rest, Str *gap, Str *token) {
    size_t start = 0;
    while (start < rest->size && is_boundary(rest->data[start]))
        start++;
    size_t end = MIN(start + 1, rest->size);
    for (const char *at = rest->data; end < rest->size; end++)
        if (is_boundary(at[end]) || is_digit(at[end]) != is_digit(at[end - 1]) ||
            (islower((unsigned char)at[end - 1]) && isupper((unsigned char)at[end])))
            break;
    *gap = str_slice(*rest, 0, start);
    *token = str_slice(*rest, start, end);
    *rest = str_from(*rest, end);
    return token->size;
}

static CaseRole role_of_token(Str gap, Str token, Str rest) {
    if (str_is(gap, ".") && rest.size == 0 && is_among(token, "a status")) // as in 03.a
        return token.size == 1 ? CASE_ROLE_OUTPUT : CASE_ROLE_STATUS;
    if (is_among(token, "i o") && rest.size > 1 && rest.data[0] == '.' && is_digit(rest.data[1]))
        return is_word(token, STR("i")) ? CASE_ROLE_INPUT : CASE_ROLE_OUTPUT; // as in I.3
    for (CaseRole role = CASE_ROLE_INPUT; role <= CASE_ROLE_OUTPUT; role++)
        if (is_among(token, role_words[role]) || is_among(token, loose_role_words[role]))
            return role;
    return CASE_ROLE_NONE;
}

static CaseRole role_of_rare_token(Str gap, Str token, Str rest) {
    // A letter counts in q3 and 3.q, and not in 3a.
    if (token.size == 1 && !(rest.size ? is_digit(rest.data[0]) : str_is(gap, ".")))
        return CASE_ROLE_NONE;
    for (CaseRole role = CASE_ROLE_INPUT; role <= CASE_ROLE_OUTPUT; role++) {
        if (is_among(token, rare_role_words[role]))
            return role;
        for (size_t at = 1; at < token.size; at++) {
            Str head = str_slice(token, 0, at);
            Str tail = str_from(token, at);
            bool head_has_role = is_among(head, role_words[role]);
            bool tail_has_role = is_among(tail, role_words[role]);
            if ((head_has_role && (tail_has_role || is_among(tail, filler_words))) ||
                (tail_has_role && is_among(head, filler_words)))
                return role;
        }
    }
    return CASE_ROLE_NONE;
}

static void add_to_key(Buffer *key, Str token, Looseness looseness) {
    if (looseness >= LOOSE_FILLERS && is_among(token, filler_words))
        return;
    while (looseness >= LOOSE_FILLERS && token.size > 1 && token.data[0] == '0')
        token = str_from(token, 1);
    for (size_t i = 0; i < token.size; i++)
        buffer_add_byte(key, (char)tolower((unsigned char)token.data[i]));
    buffer_add_byte(key, ' ');
}

const char *case_name_of_data(Arena *arena, const char *path) {
    Str extension = str_of(path_extension(path));
    if (extension.size == 0 || is_digit(extension.data[1]))
        return path;
    return is_among(extension, data_extensions)
               ? str_terminated(arena, (Str){path, strlen(path) - extension.size})
               : NULL;
}

LooseName case_name_loosely(Arena *arena, const char *path, Looseness looseness) {
    LooseName loose = {CASE_ROLE_NONE, case_name_of_data(arena, path) != NULL};
    Buffer name = {.arena = arena};
    Buffer key = {.arena = arena};
    for (Str rest = str_of(path), gap, token; next_token(&rest, &gap, &token);) {
        CaseRole role = role_of_token(gap, token, rest);
        if (role == CASE_ROLE_NONE && looseness == LOOSE_RARE_WORDS)
            role = role_of_rare_token(gap, token, rest);
        // As in input3.expected.json, a word for an output outweighs one for an input.
        if (role != CASE_ROLE_NONE && (loose.role == CASE_ROLE_NONE || role > loose.role))
            loose.role = role;
        if (role != CASE_ROLE_NONE ||
            (str_is(gap, ".") && is_among((Str){gap.data, token.size + 1}, data_extensions)))
            continue;
        buffer_format(&name, "%.*s%.*s", STR_ARG(name.size ? gap : STR("")), STR_ARG(token));
        add_to_key(&key, token, looseness);
    }
    loose.name = buffer_str(&name).data;
    loose.key = buffer_str(&key).data;
    return loose;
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
