// The bytes that git would check out, where those that it stores are others: under a filter such as
// LFS or git-crypt, or with converted line ends, `ident` or a `working-tree-encoding`.
#pragma once

#include "project/git.h"
#include "text/source.h"

// A file of a commit that may differ from the working tree's.
typedef struct {
    Source file;    // as it is stored
    const char *id; // of its blob
    Str present;    // in the working tree; NULL data when it is not there
} StoredFile;

typedef Array(StoredFile) StoredFiles;

// Gives each `file` its working-tree form, which is `present` where git takes the two for the same.
// The filters of the user's git configuration run, as they do for a checkout; the files of Git LFS
// are read from its local store. A filter that fails, or a file that is not in that store, is an
// ERROR_INPUT.
MUST_CHECK Error *checkout_convert(const GitRepository *repository, const char *commit,
                                   StoredFiles files);
