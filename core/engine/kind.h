#pragma once

#include <any>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/relation.h"
#include "core/engine/source_table.h"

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

// A source, read and perhaps fitted.
struct Analysis {
  Options options;  // All that are in force.
  Results groups;   // In the order of their keys.
  std::uint64_t votes = 0;
};

// What the database connection provides to a kind.
struct Environment {
  // The interrupt check, threads and memory limit for so many votes under these resolved options.
  std::function<Host(const Options&, std::uint64_t votes)> host;
  // The kind's own, for recent fits. It starts empty and lasts as long as the connection.
  std::any& cache;
  // If set, a kind may hand a source's groups over in parts, so that they are never all in memory.
  // They come before those that it returns.
  std::function<void(Analysis)> take_part = nullptr;
};

// A kind of answer that workers give, such as classes. core/kinds/kinds.h lists them.
struct Kind {
  std::string_view name;
  std::vector<OptionSpec> (*options)();  // Those that all its methods accept.
  std::vector<MethodInfo> (*methods)();
  // The first is its consensus. Relations of one name have the same columns in every kind.
  std::vector<const Relation*> (*relations)();
  // Checks the options, reads the source, and fits it if the relation's input needs a fit.
  Analysis (*analyse)(SourceTable&, const Options& given, const Relation&, const Environment&);
  // Its `report` is no table: it gives the options and the input of crowd_report.
  const Relation* report;
  // A self-contained HTML page of under 2 MB. `source` leads to the tables of names= and items=,
  // and `source_name` is the heading if title= gives none.
  std::string (*write_report)(const Analysis&, const SourceTable& source,
                              std::string_view source_name, Runtime&);
  // How many of these columns have a name that only this kind expects.
  std::size_t (*count_own_columns)(std::span<const std::string> names);
};

}  // namespace crowd
