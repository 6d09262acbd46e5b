// A digest is a command's result in the one form from which SARIF, annotations, Markdown and HTML
// are all made. Its texts are raw: each format escapes them in its own way.
#pragma once

#include "engine/explain.h"
#include "engine/relations.h"
#include "report/page.h"

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_DOUBTFUL, TONE_BAD } DigestTone;

// Why an item is reported.
typedef enum {
    RULE_NONE, // nothing is wrong, so annotations and SARIF leave it out
    RULE_FIX,
    RULE_PARTIAL_FIX,
    RULE_HINT,
    RULE_FAILURE,
    RULE_RELATION,
    RULE_INVALID_PATCH,
    RULE_TAMPERING,
    RULE_UNSTEADY,
    RULE_SUSPICIOUS,
    RULE_CHANGE,
    RULE_NOT_EXERCISED,
    RULE_COUNT,
} DigestRule;

typedef struct {
    const char *label;
    Str text;
    bool is_code; // it is shown as it is, on as many lines as it has
} DigestDetail;

typedef struct {
    DigestRule rule;
    const char *section; // the heading that it stands under; a section's items are adjacent
    const char *title;
    const char *badge; // as in "strong evidence"; may be NULL
    DigestTone tone;
    const char *path; // relative to the project's root; NULL when it has no place
    uint32_t line;    // 0 for the whole file
    Array(DigestDetail) details;
    const Patch *patch;            // may be NULL
    bool is_alternative;           // to the patch of the item before
    const ExplainAccount *account; // whose inputs can be plotted; may be NULL
} DigestItem;

typedef struct {
    const char *value, *label;
} DigestFigure;

typedef struct Digest {
    Arena *arena;
    Page page;           // stays empty; for the wording of render.h and page.h
    const char *command; // as in "fix"
    const char *root;    // of the project; NULL when it is not known
    const char *top;     // of its repository, or else the root
    const char *home;    // a file to stand for the project, relative to the root

    const char *status; // as in "fixed"
    DigestTone tone;
    const char *headline;
    Array(DigestFigure) figures;
    Array(DigestItem) items;
    Strings notes;
    SuspiciousLines lines;
    Sources sources;                  // the files of the first of those, as they were
    const RelationsResult *relations; // may be NULL
    const char *error_text;           // the error that ended the command, with its hint; or NULL
} Digest;

// `config` may be NULL.
Digest *digest_new(Arena *arena, const char *command, const Config *config);

// Each fills in a new digest, which borrows from the result.
void digest_fix(Digest *digest, const FixResult *result);
void digest_locate(Digest *digest, const LocateResult *result);
void digest_check(Digest *digest, CheckResults results);
void digest_relations(Digest *digest, const RelationsResult *result, bool are_suggested);
void digest_explain(Digest *digest, const ExplainResult *result);
// Adds the error that ended the command, whether or not the digest has a result.
void digest_error(Digest *digest, const Error *error);

// Where an item is, or else the project's home, relative to the repository.
const char *digest_path(const Digest *digest, const char *path);
// As in "mid.c:12"; NULL for an item with no place.
const char *digest_place(const Digest *digest, const DigestItem *item);
// The title, then a line for each detail.
Str digest_message(const Digest *digest, const DigestItem *item);

// The rest is for the files of report/digest/. The item that this returns lasts until the next is
// added.
DigestItem *digest_add(Digest *digest, DigestItem item);
// Adds a line of prose to an item; nothing for a NULL `text`.
void digest_detail(Digest *digest, DigestItem *item, const char *label, const char *text);
void digest_code(Digest *digest, DigestItem *item, const char *label, Str code);
void digest_assessment(Digest *digest, DigestItem *item, const PatchAssessment *assessment);
void digest_conclude(Digest *digest, DigestTone tone, const char *status, const char *headline);
// Adds a figure, such as "3,120" with the label "candidates".
void digest_count(Digest *digest, uint64_t count, const char *noun);
