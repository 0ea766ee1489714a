#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/engine/relation.h"

namespace crowd {

// A column that a source must have. The option of the same name chooses it if the names do not.
struct SourceColumn {
  std::string_view name;
  std::span<const std::string_view> synonyms;  // In lower case, without spaces or underscores.
};

struct MethodInfo {
  std::string_view name;
  std::string_view description;
  std::string_view citation;
  std::span<const OptionSpec> options;
};

// A kind of answer that workers give, such as classes. core/kinds/kinds.h lists them.
struct Kind {
  std::string_view name;
  std::span<const SourceColumn> columns;
  std::vector<OptionSpec> (*options)();  // Those that all its methods accept.
  std::vector<MethodInfo> (*methods)();
  std::span<const Relation* const> relations;
};

}  // namespace crowd
