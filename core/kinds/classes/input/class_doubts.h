#pragma once

#include "core/ingest/spellings.h"

namespace crowd {

// Warns of classes that may be accidents: a word for "no answer", another class's lookalike, or a
// gold answer that nobody voted for. Classes that the user `declared` are taken as meant.
void doubt_classes(const Column& column, const MergedColumn& merged, bool declared,
                   InputProblems& problems, Runtime& runtime);

}  // namespace crowd
