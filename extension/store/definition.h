#pragma once

#include <array>
#include <span>
#include <string>

#include "extension/store/stored_model.h"

namespace crowd {

// The arguments of crowd_model(...).
Options parse_arguments(std::span<const char* const> arguments);
// From those, for the model that is being created.
Definition parse_definition(const Shadow& shadow, Options options);

// The affinities of a source's columns, which the model declares as its own types.
struct KeyTypes {
  std::string_view item, label, group;

  // `options` name the columns.
  static KeyTypes of_source(Connection& connection, const Source& source, const Options& options);
  // For other kinds than classes, whose labels get no type.
  static KeyTypes of_item_and_group(Connection& connection, const Source& source,
                                    const Options& options);
  static KeyTypes stored(const ModelInfo& info);
};

}  // namespace crowd
