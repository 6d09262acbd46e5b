// One parse of a file by libclang.
#pragma once

#include "lang/c/clang.h"
#include "lang/language.h"

// How libclang is to read the file.
typedef struct {
    Strings flags;
    Source includer; // parsed in the file's place, unless its path is NULL
    Str bytes;       // in place of the file's own, and of the same size
    bool is_c23;     // whatever the flags say
} TranslationRequest;

typedef struct {
    const Clang *clang;
    CXIndex index;
    CXTranslationUnit unit;
    CXFile file;
    bool is_on_disk;
    size_t size;
} Translation;

// Close it unless this fails.
MUST_CHECK Error *translation_open(Arena *arena, const ParseRequest *file,
                                   const TranslationRequest *request, Translation *translation);
void translation_close(Translation *translation);

// False when the location is not in the file.
bool translation_offset(const Translation *translation, CXSourceLocation location,
                        uint32_t *offset);
// Counts the errors in the file and in what it includes, and appends the offsets of the former.
size_t translation_errors(Arena *arena, const Translation *translation, Indexes *offsets);

// A file that was included, with a hash of the text that libclang read.
typedef struct {
    const char *path; // absolute, or relative to the root
    uint64_t hash;
} CInclude;

typedef Array(CInclude) CIncludes;

// Appends all that were read beside the file itself and its includer.
void translation_includes(Arena *arena, const Translation *translation, CIncludes *includes);

// The last flag that chooses a standard of C, or NULL.
const char *translation_standard(Strings flags);
