#pragma once

#include "core/engine/kind.h"
#include "core/kinds/classes/result.h"

// From the rows of a source to fitted groups.
namespace crowd {

// Kind::analyse for classes.
Analysis analyse_votes(SourceTable& source, const Options& given, const Relation& relation,
                       const Environment& environment);

// Scans the source and its gold. Throws for an error in the content, except under Input::problems.
GroupedData read_votes(SourceTable& source, const Request& request, Input input, Runtime& runtime);

Analysis analysis_of(GroupedData inputs);

}  // namespace crowd
