// What tree-sitter's JavaScript and TypeScript lack.
#include "lang/js/js.h"
#include "text/regex.h"

#include <assert.h>
#include <string.h>

#define ATTRIBUTES                                                                                 \
    "\\b(?:from|import)\\s*(['\"])[^'\"\\n]*\\1[ \\t]*\\K(?:with|assert)\\s*\\{[^{}]*\\}"
#define IMPORT_CALL "import\\((['\"])[^'\"\\n]*\\1\\)"

// Each match becomes `start`, then spaces, and then `last` unless that is 0.
static const struct {
    const char *pattern, *start;
    char last;
} respellings[] = {
    {"\\bimport\\s+\\K(?:defer(?=\\s*\\*)|source(?=\\s+[\\w$]+\\s+from\\b))", ""},
    {"\\bimport\\K\\.(?:defer|source)(?=\\()", ""},
    {"\\bexport\\s+\\Ktype(?=\\s*\\*)", ""},
    {ATTRIBUTES "(?=\\s*;)", ""},
    {ATTRIBUTES, "", ';'},
    {"(?:^|[;{]|\\b(?:static|override|abstract|public|private|protected))[ \\t]*\\Kaccessor"
     "(?=[ \\t]+(?!(?:in|of|as|instanceof|satisfies)\\b)[#\\w$])",
     ""},
    {"[<,]\\s*\\K(?:in\\s+out|in|out)(?=\\s+[\\w$]+\\s*(?:[,>=]|extends\\b))", ""},
    {"\\bfor\\s*(?:await\\s*)?\\(\\s*\\K(?:await\\s+)?using(?=\\s+[\\w$]+\\s+of\\b)", "const"},
    {"\\btypeof\\s+\\K" IMPORT_CALL, "x"},
    {"\\b" IMPORT_CALL "(?=\\.[A-Z])", "x"},
};

static void respell(SyntaxDraft *draft) {
    for (size_t i = 0; i < COUNT_OF(respellings); i++) {
        Regex *regex = NULL;
        Error *error = regex_open(draft->arena, "a respelling", respellings[i].pattern, &regex);
        assert(!error);
        for (Span match = {0}; !error && regex_find(draft->arena, regex, syntax_draft_text(draft),
                                                    match.end, &match);) {
            syntax_draft_overwrite(draft, match, respellings[i].start);
            if (respellings[i].last)
                draft->text[match.end - 1] = respellings[i].last;
        }
        regex_close(regex);
    }
}

// Whether a line seems to be a whole statement, and to start or end no comment or template.
static bool is_statement(Str line, Str before) {
    long open = 0;
    for (size_t i = 0; i < line.size && open >= 0; i++)
        open += (strchr("([{", line.data[i]) != NULL) - (strchr(")]}", line.data[i]) != NULL);
    Str first = str_slice(line, 0, strcspn(line.data, " :{\t\n"));
    return open == 0 && line.size > 1 && str_ends_with(line, STR(";")) &&
           (before.size == 0 || strchr(";{}", before.data[before.size - 1])) &&
           !str_is_one_of(first, "case default else catch finally") &&
           !str_contains_any(line, "`|/*|*/");
}

static bool parses_anywhere(const SyntaxDraft *draft, Str line) {
    static const char *const openings[] = {"", "class A {", "interface A {"};
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (syntax_draft_accepts(draft, format(draft->arena, "%s%.*s\n%s", openings[i],
                                               STR_ARG(line), i ? "}" : "")))
            return true;
    return false;
}

static void hide(SyntaxDraft *draft) {
    Str before = {0};
    for (Str rest = syntax_draft_text(draft), line; str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (line.size == 0 || str_starts_with(line, STR("//")))
            continue;
        if (is_statement(line, before) && !parses_anywhere(draft, line)) {
            uint32_t start = (uint32_t)(line.data - draft->text);
            memset(draft->text + start, 'x', line.size - 1);
            array_push(draft->arena, &draft->hidden, (Span){start, start + (uint32_t)line.size});
        }
        before = line;
    }
}

const NewerSyntax js_newer_syntax = {respell, hide};
