// What tree-sitter's Python lacks: defaults of type parameters, lazy imports, `{**a for a in b}`,
// `case +1`, and lines within brackets that are indented less than their statement.
//
// Both steps work on the bare code, a copy with the strings and the comments blanked out.
#include "lang/lexical.h"
#include "lang/python/python.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_STRING = 150 }; // as in CPython

static bool is_among(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

static size_t skip_string(Str text, size_t at, int depth);

// From after the { of an f-string to after its }.
static size_t skip_field(Str text, size_t at, int depth) {
    bool is_format = false;
    for (size_t open = 0; at < text.size;) {
        char byte = text.data[at];
        if (byte == '}' && open == 0)
            return at + 1;
        if (!is_format && is_among(byte, "'\"") && depth < DEEPEST_STRING) {
            at = skip_string(text, at, depth + 1);
            continue;
        }
        is_format |= byte == ':' && open == 0;
        open += is_among(byte, is_format ? "{" : "([{");
        open -= open && is_among(byte, is_format ? "}" : ")]}");
        at++;
    }
    return at;
}

static bool has_fields(Str text, size_t quote) {
    size_t start = quote;
    while (start > 0 && lexical_is_name_byte(text.data[start - 1]))
        start--;
    return str_is_one_of(str_slice(text, start, quote),
                         "f F t T fr fR Fr FR rf rF Rf RF tr tR Tr TR rt rT Rt RT");
}

// From a string's first quote to after its last.
static size_t skip_string(Str text, size_t at, int depth) {
    char three[] = {text.data[at], text.data[at], text.data[at]};
    Str quote = {three, str_starts_with(str_from(text, at), (Str){three, 3}) ? 3 : 1};
    bool is_formatted = has_fields(text, at);
    for (at += quote.size; at < text.size;) {
        Str rest = str_from(text, at);
        if (str_starts_with(rest, quote))
            return at + quote.size;
        if (rest.data[0] == '\n' && quote.size == 1)
            return at;
        if (str_starts_with(rest, STR("\\\r\n")))
            at += 3;
        else if (rest.data[0] == '\\' ? !str_starts_with(rest, STR("\\{"))
                                      : str_starts_with(rest, STR("{{")))
            at += 2;
        else
            at = is_formatted && rest.data[0] == '{' ? skip_field(text, at + 1, depth) : at + 1;
    }
    return text.size;
}

// Joins each statement's lines in the draft. Returns the bare code, in which a string is all
// quotes.
static Str join_lines(SyntaxDraft *draft) {
    Str text = syntax_draft_text(draft);
    char *bare = (char *)str_copy(draft->arena, text).data;
    size_t open = 0;
    for (size_t at = 0, end; at < text.size; at = end) {
        char byte = text.data[at];
        Str rest = str_from(text, at);
        end = at + 1;
        if (is_among(byte, "'\"")) {
            end = skip_string(text, at, 0);
            memset(bare + at, '"', end - at);
            continue;
        }
        open += is_among(byte, "([{");
        open -= open && is_among(byte, ")]}");
        if (is_among(byte, "#\\"))
            end = at + MIN(rest.size, str_find(rest, STR("\n")));
        bool joins = byte == '\\' || (open && is_among(byte, "#\r\n"));
        end += byte == '\\' && end < text.size;
        if (joins || byte == '#')
            memset(bare + at, ' ', end - at);
        if (joins)
            memset(draft->text + at, ' ', end - at);
    }
    return (Str){bare, text.size};
}

// Takes the word, and the blanks after it, if the code starts with it.
static bool take_word(Str *code, const char *choices) {
    Str word = lexical_first_word(*code);
    if (word.size == 0 || (choices && !str_is_one_of(word, choices)))
        return false;
    *code = str_trim(str_from(*code, word.size));
    return true;
}

static bool has_word_at(Str code, size_t at, const char *word) {
    Str rest = str_from(code, at);
    return (at == 0 || !lexical_is_name_byte(code.data[at - 1])) && take_word(&rest, word);
}

// The offset after the bracket, or the byte, at `at`.
static size_t skip_item(Str code, size_t at) {
    size_t open = 0;
    do {
        open += is_among(code.data[at], "([{");
        open -= open && is_among(code.data[at], ")]}");
    } while (++at < code.size && open);
    return at;
}

static Span span_in(Str bare, Str part) {
    uint32_t start = (uint32_t)(part.data - bare.data);
    return (Span){start, start + (uint32_t)part.size};
}

// [T = int] becomes [T , int].
static void respell_defaults(SyntaxDraft *draft, Str bare, Str code) {
    take_word(&code, "async");
    if (!take_word(&code, "def class type") || !take_word(&code, NULL) ||
        !str_starts_with(code, STR("[")))
        return;
    size_t end = skip_item(code, 0) - 1;
    for (size_t at = 1; at < end; at = skip_item(code, at))
        if (code.data[at] == '=' && !is_among(code.data[at - 1], "=<>!") &&
            code.data[at + 1] != '=')
            draft->text[span_in(bare, code).start + at] = ',';
}

// The statement has to start where it did, so its next word takes the place of `lazy`.
static void respell_lazy(SyntaxDraft *draft, Str bare, Str code) {
    Str rest = code;
    if (!take_word(&rest, "lazy"))
        return;
    const char *word = has_word_at(rest, 0, "from") ? "from" : "import";
    if (has_word_at(rest, 0, word))
        syntax_draft_overwrite(
            draft,
            (Span){span_in(bare, code).start, span_in(bare, rest).start + (uint32_t)strlen(word)},
            word);
}

// {**a for a in b} becomes {  a for a in b}.
static void respell_unpacking(SyntaxDraft *draft, Str bare, Str code) {
    for (size_t start = 0; start < code.size; start++) {
        Str inside = code.data[start] == '{' ? str_trim(str_from(code, start + 1)) : STR("");
        if (!str_starts_with(inside, STR("**")))
            continue;
        for (size_t at = 0; at < inside.size && inside.data[at] != '}'; at = skip_item(inside, at))
            if (has_word_at(inside, at, "for"))
                syntax_draft_overwrite(draft, span_in(bare, str_slice(inside, 0, 2)), "");
    }
}

// `case +1` becomes `case -1`.
static void respell_signs(SyntaxDraft *draft, Str bare, Str code) {
    for (size_t at = 0; has_word_at(code, 0, "case") && at + 1 < code.size; at++)
        if (code.data[at] == '+' && isdigit((unsigned char)code.data[at + 1]))
            draft->text[span_in(bare, code).start + at] = '-';
}

static bool next_statement(Str *rest, Str *code) {
    while (str_next(rest, '\n', code))
        if ((*code = str_trim(*code)).size)
            return true;
    return false;
}

static void respell(SyntaxDraft *draft) {
    Str bare = join_lines(draft);
    for (Str rest = lexical_without_bom(bare), code; next_statement(&rest, &code);) {
        respell_defaults(draft, bare, code);
        respell_lazy(draft, bare, code);
        respell_unpacking(draft, bare, code);
        respell_signs(draft, bare, code);
    }
}

// What has to stand around a header for it to parse alone.
typedef struct {
    const char *words, *before, *after;
} Header;

static const Header headers[] = {
    {"def class if while for with", "", " pass\n"},
    {"elif else", "if x: pass\n", " pass\n"},
    {"try", "", " pass\nfinally: pass\n"},
    {"except finally", "try: pass\n", " pass\n"},
    {"match", "", "\n case x: pass\n"},
    {"case", "match x:\n ", " pass\n"},
};

// The offset of the colon that ends a header, or the code's size.
static size_t find_colon(Str code) {
    size_t at = 0;
    for (size_t lambdas = 0; at < code.size; at = skip_item(code, at)) {
        lambdas += has_word_at(code, at, "lambda");
        if (code.data[at] == ':' && !str_starts_with(str_from(code, at), STR(":=")) && !lambdas--)
            break;
    }
    return at;
}

// When the code does not parse, `opening` and a closing parenthesis take the place of its `part`.
static void try_code(SyntaxDraft *draft, Span code, Span part, const Header *around,
                     const char *opening) {
    const char *text = format(draft->arena, "%s%.*s%s", around->before,
                              STR_ARG(span_text(syntax_draft_text(draft), code)), around->after);
    if (part.end <= part.start + strlen(opening) || syntax_draft_accepts(draft, text))
        return;
    syntax_draft_overwrite(draft, part, opening);
    draft->text[part.end - 1] = ')';
    array_push(draft->arena, &draft->hidden, part);
}

// Returns what follows the header on its line, or all of the code when it starts with none.
static Str try_header(SyntaxDraft *draft, Str bare, Str code) {
    size_t colon = find_colon(code);
    Str inside = str_trim(str_slice(code, 0, colon));
    take_word(&inside, "async");
    bool is_loop = has_word_at(inside, 0, "for");
    bool has_name = has_word_at(inside, 0, "def class");
    // Both can be names too, as in `match: int`.
    bool is_soft = has_word_at(inside, 0, "match case");
    for (size_t i = 0; i < COUNT_OF(headers) && colon < code.size; i++) {
        if (!take_word(&inside, headers[i].words))
            continue;
        if (is_soft && (inside.size == 0 || is_among(inside.data[0], ".=")))
            break;
        if (has_name)
            take_word(&inside, NULL);
        try_code(draft, span_in(bare, str_slice(code, 0, colon + 1)), span_in(bare, inside),
                 &headers[i], is_loop ? "x in(" : "(");
        return str_trim(str_from(code, colon + 1));
    }
    return code;
}

static void hide(SyntaxDraft *draft) {
    Str bare = join_lines(draft);
    for (Str rest = lexical_without_bom(bare), code; next_statement(&rest, &code);) {
        code = code.data[0] == '@' ? str_trim(str_from(code, 1)) : try_header(draft, bare, code);
        if (code.size)
            try_code(draft, span_in(bare, code), span_in(bare, code), &(Header){"", "", "\n"}, "(");
    }
}

const NewerSyntax python_newer_syntax = {respell, hide};
