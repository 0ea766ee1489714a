#pragma once

#include <array>
#include <span>
#include <string>

#include "extension/store/stored_model.h"

namespace crowd {

// From the arguments of crowd_model(...), for the model that is being created.
Definition parse_definition(const Shadow& shadow, std::span<const char* const> arguments);

// The affinities of a source's columns, which the model declares as its own types.
struct KeyTypes {
  std::string_view item, label, group;

  // `options` name the columns.
  static KeyTypes of_source(Connection& connection, const Source& source, const Options& options);
  static KeyTypes stored(const ModelInfo& info);
};

}  // namespace crowd
