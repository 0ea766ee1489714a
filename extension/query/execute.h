#pragma once

#include <memory>

#include "core/engine/row_set.h"
#include "extension/source/connection.h"
#include "extension/source/source.h"

// A query goes one way: arguments, source, fit or stored result, relation, rows.
namespace crowd {

// The rows of relation(source, given). Of the relations of that name, it runs the one of the kind
// that the options, the stored model or the name itself choose.
std::unique_ptr<RowSet> execute(Connection& connection, const Relation& named, const Source& source,
                                const Options& given);

// crowd_report(source, given).
std::string make_report(Connection& connection, const Source& source, const Options& given);

}  // namespace crowd
