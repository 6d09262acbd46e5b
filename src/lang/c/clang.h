// libclang, loaded when the first C file is parsed: linking it would slow every start of darn.
#pragma once

#include "base/error.h"

#include <clang-c/Index.h>

// clang-format off
#define CLANG_FUNCTIONS(X)                                                                         \
    X(createIndex) X(disposeIndex) X(parseTranslationUnit2) X(disposeTranslationUnit)              \
    X(getTranslationUnitCursor) X(visitChildren) X(getCursorExtent) X(getCursorLocation)           \
    X(getRangeStart) X(getRangeEnd) X(getFileLocation) X(getFile) X(File_isEqual)                  \
    X(Location_isInSystemHeader) X(getCursorSpelling) X(getCString) X(disposeString)               \
    X(getCursorType) X(getCanonicalType) X(getTypeSpelling) X(getPointeeType)                      \
    X(getArrayElementType) X(getResultType) X(getNumArgTypes) X(getArgType)                        \
    X(isFunctionTypeVariadic) X(Type_getSizeOf) X(Type_visitFields) X(getTypeDeclaration)          \
    X(getEnumDeclIntegerType) X(getEnumConstantDeclValue) X(isConstQualifiedType)                  \
    X(isVolatileQualifiedType) X(Cursor_getOffsetOfField) X(Cursor_isBitField)                     \
    X(Cursor_getStorageClass) X(getCursorReferenced) X(isExpression) X(isStatement)                \
    X(Cursor_Evaluate) X(EvalResult_getKind) X(EvalResult_getAsLongLong)                           \
    X(EvalResult_getAsDouble) X(EvalResult_dispose) X(getAllSkippedRanges)                         \
    X(disposeSourceRangeList) X(getNumDiagnostics) X(getDiagnostic) X(getDiagnosticSeverity)       \
    X(getDiagnosticLocation) X(disposeDiagnostic) X(Location_isFromMainFile)                       \
    X(tokenize) X(disposeTokens) X(getTokenSpelling) X(getTokenExtent) X(getClangVersion)          \
    X(getInclusions) X(getFileName) X(getFileContents) X(getFieldDeclBitWidth)
// clang-format on

typedef struct {
#define DECLARE(name) __typeof__(clang_##name) *name; // NOLINT(bugprone-macro-parentheses)
    CLANG_FUNCTIONS(DECLARE)
#undef DECLARE
} Clang;

// Safe on any thread. DARN_LIBCLANG names the library when it is in an unusual place.
MUST_CHECK Error *clang_load(Arena *arena, const Clang **clang);

// Copies the string and disposes of it.
Str clang_take_string(const Clang *clang, Arena *arena, CXString string);
