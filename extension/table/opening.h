#pragma once

#include <functional>
#include <memory>

#include "extension/source/connection.h"
#include "extension/source/source.h"
#include "extension/table/row_set.h"

// From the arguments of a relation or function to the groups that it works on.
namespace crowd {

// Reads the source, fits it if `input` says so, and calls `visit` for each group. `extra` are the
// caller's own options. What the queries refer to lives as long as the returned study.
std::shared_ptr<const Study> visit_groups(Connection& connection, const Source& source,
                                          const Options& given, std::span<const OptionSpec> extra,
                                          Input input,
                                          const std::function<void(const Query&)>& visit);

std::unique_ptr<RowSet> open_rows(Connection& connection, const Relation& relation,
                                  const Source& source, const Options& given);

}  // namespace crowd
