// crowd_sample: one row per item to check by hand, drawn at random within each part.

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/text.h"
#include "core/kinds/classes/decisions/options.h"
#include "core/kinds/classes/decisions/parts.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_sample_table {
namespace {

constexpr std::array<ColumnSpec, 3> kColumns = {
    {{"rank"}, {"item", ColumnKind::item}, {"part", ColumnKind::group}}};

constexpr std::array kOptions = {
    integer_option("size", "50", 1, kLargestCount,
                   "The items in each part's sample, those that have gold included"),
    kPerOption, kPairOption};

// Whole tasks would be drawn, and their items are not independent.
void refuse_repeated_tasks(const Dataset& data, const Part& part, const Options& options,
                           std::vector<const Part*>& last_part) {
  for (const ItemId item : part.items) {
    const std::uint32_t task = data.tasks->of_item[item];
    const Value key = data.tasks->keys[task];
    if (std::exchange(last_part[task], &part) != &part || key.is_null()) continue;
    throw Error(concat("option pair needs one item for each task and part, and the part ",
                       describe(part.key), " has several where ", quote(options.text("pair")),
                       " is ", describe(key), "; tell them apart with by=COLUMN or a finer task ",
                       "column, or leave pair out"));
  }
}

std::unique_ptr<Rows> open(const Query& query) {
  const Dataset& data = group_of(query).data;
  const Options& options = query.options;
  if (options.has("pair") && !options.has("per")) {
    throw Error("option pair draws the same tasks for every part; name the parts with per=COLUMN");
  }
  auto rows = std::make_unique<ListedRows>();
  std::vector<const Part*> last_part(data.tasks ? data.tasks->keys.size() : 0);
  for (const Part& part : parts_of(data, query.runtime)) {
    if (data.tasks) refuse_repeated_tasks(data, part, options, last_part);
    std::size_t rank = 0;
    for (const ItemId item :
         draw_sample(data, part.items, static_cast<std::size_t>(options.integer("size")),
                     static_cast<std::uint64_t>(options.integer("seed")), query.runtime)) {
      query.runtime.poll(8);
      ++rank;
      if (!is_checked(data, item)) rows->add({rank, data.items[item], part.key});
    }
  }
  return rows;
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_sample",
                                         .columns = kColumns,
                                         .options = kOptions,
                                         .input = Input::votes,
                                         .open = open};

}  // namespace crowd::crowd_sample_table
