// What darn needs from a language. A new language is one such table and one line in language.c.
#pragma once

#include "base/error.h"
#include "lang/change.h"
#include "lang/compilation.h"
#include "lang/switchboard.h"
#include "lang/trace.h"

typedef struct {
    const char *text; // NULL when the language lacks the operator
    uint8_t precedence;
} Spelling;

// What a function or an idiom takes or gives.
typedef enum { SORT_ANY, SORT_NUMBER, SORT_REAL, SORT_CHARACTER, SORT_TEXT, SORT_SEQUENCE } Sort;

// A way to wrap an expression, such as "abs($0)" or "@0.trim()". With "$1" in it, the second
// operand is another value in scope.
typedef struct {
    const char *pattern;
    Sort sort; // of the operand
    double cost;
} Wrapper;

// A declared type that may have been meant in place of another, with the conversion that prints it
// and the one that reads it.
typedef struct {
    const char *from, *to;
    const char *prints, *reads;
    double cost;
} Retyping;

// Lists end in NULL or in a zeroed entry. Patterns are described at Node.text.
typedef struct {
    Spelling operators[OP_COUNT];
    bool has_braces;        // and semicolons; otherwise indentation makes blocks
    bool logic_gives_truth; // && and || give true or false rather than an operand
    bool has_characters;    // 'a' is a number

    const char *true_word, *false_word, *null_word;
    const char *empty_statement;
    const char *assertion;   // that a call, the first %s, gives a value, the second
    const char *conditional; // the pattern, with the condition as kid 0
    const char *text_order;  // the wrapper that compares two texts, or NULL where operators do
    const char *length;      // the pattern for the length of a sequence
    Op null_test;            // compares with null_word; the next Op is its opposite

    const char *const *siblings; // names that are mistaken for each other, as in "floor ceil round"
    const Wrapper *wrappers;
    const Retyping *retypings;       // may be NULL
    const char *const *empty_values; // to return or assign, besides 0, false and null
    const char *printers;            // the functions that print, with spaces between
    const char *formatters;          // the functions that take a printf or scanf format
} Syntax;

typedef struct {
    const char *root;
    Source source;
    Compilations compilations; // none is as one with no flags
    Sources laid;              // files that differ from those on disk, which C may include
} ParseRequest;

struct Language {
    const char *name;
    const char *extensions; // as in ".c .h"
    const Syntax *syntax;

    // Code that it cannot understand is frozen, and is no error.
    Error *(*parse)(Arena *arena, const ParseRequest *request, Unit *unit);

    // Sets an expression's type, NODE_IS_PURE and NODE_IS_FORMULA, and a literal's value, from its
    // kids. False when the expression is ill-typed; that is ignored for an original.
    bool (*analyse)(Arena *arena, Node *node);

    // The expression that applies a wrapper's pattern, or NULL when it does not fit. When this is
    // NULL, it is a NODE_EXPRESSION made from the pattern.
    const Node *(*wrap)(Arena *arena, const char *pattern, const Node *const *operands);

    // Whether a complete change is legal where it stands, which its own nodes cannot tell. One that
    // is not is never proposed. May be NULL.
    bool (*admits)(Arena *arena, const Change *change);

    // What else the file needs before it can use `tree`, such as an #include. May be NULL.
    void (*require)(Arena *arena, const Node *tree, Splices *splices);

    // The type in which a switch around `original` can yield both it and `replacement` with no
    // change of meaning; NULL when there is none.
    const Type *(*site_type)(const Node *original, const Node *replacement);

    // The unit's source with the switchboard's sites, and a step counted in each loop and call.
    Str (*instrument)(Arena *arena, const Unit *unit, const Switchboard *board);

    // The unit's source, with its functions and marks of the trace logging what they do.
    Str (*trace)(Arena *arena, const Unit *unit, const Trace *trace);

    // A formula over the site's variables, as the runtime takes it. An atom is read for the
    // record, so it must give VALUE_UNKNOWN rather than run any of the user's code.
    Str (*encode)(Arena *arena, const Site *site, const Node *formula, bool is_atom);

    // The value of a unary or binary operation or a cast, exactly as the program would
    // compute it. False when that is not certain. Logical operators and paths never come here.
    bool (*compute)(const Node *node, const Value *operands, Value *result);

    // Converts a value as a site of that type does. NULL when values are never converted.
    bool (*convert)(const Type *type, Value *value);
};

extern const Language language_c, language_javascript, language_typescript, language_tsx,
    language_python;

// The language of a file, by its extension, or NULL.
const Language *language_of(const char *path);
// Those of all languages, with spaces between.
const char *language_extensions(Arena *arena);

MUST_CHECK Error *language_parse(Arena *arena, const ParseRequest *request, const Unit **unit);
