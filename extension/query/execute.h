#pragma once

#include <memory>

#include "core/engine/row_set.h"
#include "extension/source/connection.h"
#include "extension/source/source.h"

// A query goes one way: arguments, source, fit or stored result, relation, rows.
namespace crowd {

// The rows of relation(source, given).
std::unique_ptr<RowSet> execute(Connection& connection, const Relation& relation,
                                const Source& source, const Options& given);

// The groups of a table, view, query or model, with their fits if `input` needs them. `extra` are
// the options of the relation or function that is called.
GroupedData load_groups(Connection& connection, const Source& source, const Options& given,
                        std::span<const OptionSpec> extra, Input input);

// All that a fit reads: the source, which is no model, its gold, and what the options history and
// model name. An error in the content is thrown, unless `input` is Input::problems.
GroupedData read_inputs(Connection& connection, const Source& source, const Options& given,
                        std::span<const OptionSpec> extra = {}, Input input = Input::votes);

}  // namespace crowd
