#pragma once

#include <memory>

#include "core/engine/row_set.h"
#include "extension/source/connection.h"
#include "extension/source/source.h"

// A query goes one way: arguments, source, fit or stored result, relation, rows.
namespace crowd {

// The rows of relation(source, given).
std::unique_ptr<RowSet> execute(Connection& connection, const Kind& kind, const Relation& relation,
                                const Source& source, const Options& given);

}  // namespace crowd
