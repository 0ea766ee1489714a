#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "core/base/option_spec.h"
#include "core/base/value.h"
#include "extension/source/study.h"

// What a file in extension/relations/ defines. One adapter does the planning, cursors and errors.
namespace crowd {

// Key columns get the rules of equality for literals, and an index for joins.
enum class ColumnKind : std::uint8_t { plain, group, item, worker, label };

struct ColumnSpec {
  std::string_view name;
  ColumnKind kind = ColumnKind::plain;
};

// One group's rows, for one cursor.
class Rows {
 public:
  virtual ~Rows() = default;

  virtual std::size_t size() const = 0;
  // The view must last until the next call.
  virtual Value cell(std::size_t row, std::size_t column) = 0;
  // The first later row that may differ in this key column. Lookups skip such runs at once.
  virtual std::size_t run_end(std::size_t row, std::size_t /*column*/) const { return row + 1; }
};

// What a relation needs before it is opened. The first three come from a source.
enum class Input : std::uint8_t {
  fit,       // Votes and their fit.
  votes,     // Votes, and no fit.
  problems,  // Votes that may hold errors.
  options,   // Only the relation's own options.
  nothing,
};

struct Query {
  const Group& group;      // Outlives the rows.
  const Options& options;  // All that are in force; outlives the rows.
  Context& context;        // Lives only while the rows are opened.
};

struct Relation {
  std::string_view name;
  std::string_view alias = {};
  std::span<const ColumnSpec> columns;  // A relation with a source also gets group_key.
  std::span<const OptionSpec> options = {};
  Input input = Input::fit;
  bool is_also_aggregate = false;  // One that returns the rows as JSON.
  std::unique_ptr<Rows> (*open)(const Query&);

  bool has_source() const { return input < Input::options; }
};

// Every line of extension/relations.def.
std::span<const Relation* const> all_relations();

}  // namespace crowd
