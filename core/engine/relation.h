#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "core/base/options.h"
#include "core/engine/rows.h"
#include "core/engine/runtime.h"

// A relation, such as crowd_truth, turns a Result into Rows. It needs to know nothing of SQLite.
namespace crowd {

// All but `plain` are keys: they compare by the rules of key_of, and are indexed for joins.
enum class ColumnKind : std::uint8_t { plain, group, item, worker, label };

struct ColumnSpec {
  std::string_view name;
  ColumnKind kind = ColumnKind::plain;
};

// What a relation needs in its Result. The first five come from a source.
enum class Input : std::uint8_t {
  estimates,     // The fit's estimates for each item, which a stored model has without its source.
  fit,           // The votes and their fit.
  unpinned_fit,  // The votes and gold, and a fit that never saw the gold.
  votes,         // The votes, and no fit.
  problems,      // The votes, with their errors listed rather than thrown.
  options,       // Only the relation's own options.
};

constexpr bool needs_fit(Input input) { return input <= Input::unpinned_fit; }

class Result;

struct Query {
  const Result& result;    // Outlives the rows.
  const Options& options;  // All that are in force; outlives the rows.
  Runtime& runtime;        // Lives only while the rows are opened.
};

struct Relation {
  std::string_view name;
  std::string_view alias = {};
  std::span<const ColumnSpec> columns;  // A relation with a source also gets group_key.
  std::span<const OptionSpec> options = {};
  Input input = Input::fit;
  std::string_view stored_in = {};  // The shadow table in which a model keeps these rows, if any.
  bool is_also_aggregate = false;   // Also an aggregate that returns JSON; only for classes.
  std::unique_ptr<Rows> (*open)(const Query&);

  bool has_source() const { return input < Input::options; }
};

// What relations read about one group of by=, or about the whole source, whether it was just fitted
// or comes from a stored model. Each kind derives its own.
class Result {
 public:
  explicit Result(const Value& group_key = {}) : key(group_key) {}
  Result(Result&&) = default;
  Result& operator=(Result&&) = default;
  virtual ~Result() = default;

  // A stored result that holds the rows themselves overrides this.
  virtual std::unique_ptr<Rows> rows(const Relation& relation, const Options& options,
                                     Runtime& runtime) const {
    return relation.open({*this, options, runtime});
  }

  OwnedValue key;  // NULL without by=.
};

using Results = std::vector<std::unique_ptr<const Result>>;

}  // namespace crowd
