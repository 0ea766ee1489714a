// crowd_simulate: seeded synthetic votes, with the truth. Items and workers count from 1 and
// classes from 0.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/relation.h"
#include "core/kinds/classes/input/simulation.h"

namespace crowd::crowd_simulate_table {
namespace {

constexpr std::array<ColumnSpec, 4> kColumns = {{{"item", ColumnKind::item},
                                                 {"worker", ColumnKind::worker},
                                                 {"label", ColumnKind::label},
                                                 {"truth", ColumnKind::label}}};

constexpr std::array kOptions = {
    integer_option("items", "100", 0, kLargestCount, "How many items"),
    integer_option("workers", "10", 1, kLargestCount, "How many workers"),
    integer_option("classes", "3", 1, 65535, "How many classes"),
    integer_option("votes_per_item", "", 1, 1e6, "Distinct workers per item: 5, or all if fewer"),
    real_option("spammers", "0", 0, kLargestCount, "Random workers: a count, or a share below 1"),
    real_option("clones", "0", 0, kLargestCount, "Identical workers: a count, or a share below 1"),
    kSeedOption,
};

CrowdDesign design_of(const Options& options) {
  const auto count = [&](std::string_view name) {
    const double value = options.real(name);
    return static_cast<std::uint32_t>(
        std::round(value < 1 ? value * options.real("workers") : value));
  };
  return {.items = count("items"),
          .workers = count("workers"),
          .classes = count("classes"),
          .votes_per_item = options.has("votes_per_item") ? count("votes_per_item")
                                                          : std::min(5U, count("workers")),
          .spammers = count("spammers"),
          .clones = count("clones"),
          .seed = static_cast<std::uint64_t>(options.integer("seed"))};
}

std::unique_ptr<Rows> open(const Query& query) {
  const Simulation crowd(design_of(query.options));
  const std::size_t per_item = crowd.design().votes_per_item;
  const std::uint64_t size = std::uint64_t{crowd.design().items} * per_item;
  if (static_cast<double>(size) > kLargestCount) {
    throw Error(concat(size, " votes are over the limit of ", kLargestCount,
                       "; lower items or votes_per_item"),
                ErrorCode::over_limit);
  }
  return computed_rows(static_cast<std::size_t>(size),
                       [crowd, per_item, drawn = ~ItemId{0}, votes = std::vector<Vote>()](
                           std::size_t row, std::size_t column) mutable -> Value {
                         const auto item = static_cast<ItemId>(row / per_item);
                         if (column == 0) return item + 1;
                         if (column == 3) return crowd.truth(item);
                         if (item != drawn) votes = crowd.votes_on(item);
                         drawn = item;
                         return column == 1 ? votes[row % per_item].worker + 1
                                            : votes[row % per_item].label;
                       });
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_simulate",
                                         .columns = kColumns,
                                         .options = kOptions,
                                         .input = Input::options,
                                         .open = open};

}  // namespace crowd::crowd_simulate_table
