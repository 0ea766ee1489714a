#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/kinds/classes/model/votes.h"

namespace crowd {

// The names of blocks that the relations and the fallbacks read. Any other name is the estimator's
// own.
constexpr std::string_view kConfusionBlock = "confusion";     // Per worker: P(given | true),
                                                              // at [true * classes + given].
constexpr std::string_view kClassPriorBlock = "class_prior";  // Shared: one per class.
constexpr std::string_view kWeightBlock = "weight";           // Per worker: one score.

constexpr WorkerId kUnseenWorker = ~WorkerId{0};

// An array of finite numbers: one row per worker, or a single shared row.
struct Block {
  bool per_worker = false;
  std::size_t width = 0;
  std::vector<double> values;
  // The row of a worker whom the fit never saw. Empty stands for the mean of all rows.
  std::vector<double> unseen;

  std::span<const double> row(std::size_t index) const {
    return std::span(values).subspan(index * width, width);
  }
  bool operator==(const Block&) const = default;
};

// What a fit has learned, apart from its items: enough to label new rows or to start again. A model
// stores the blocks by name, so whatever is read back is checked for its shape.
class Parameters {
 public:
  using Blocks = std::map<std::string, Block, std::less<>>;

  void set(std::string_view name, Block block);
  void set_shared(std::string_view name, std::vector<double> values);
  void set_per_worker(std::string_view name, std::size_t width, std::vector<double> values,
                      std::vector<double> unseen = {});

  bool has(std::string_view name) const { return blocks_.contains(name); }
  // Both throw if the block is absent or has another shape.
  std::span<const double> shared(std::string_view name, std::size_t width) const;
  std::span<const double> per_worker(std::string_view name, std::size_t workers,
                                     std::size_t width) const;
  const Blocks& blocks() const { return blocks_; }
  std::size_t bytes() const;

  // For another set of workers, where worker w was known as former_ids[w] or is kUnseenWorker.
  Parameters for_workers(std::span<const WorkerId> former_ids) const;

  bool operator==(const Parameters&) const = default;

 private:
  std::span<const double> checked(std::string_view name, bool per_worker, std::size_t rows,
                                  std::size_t width) const;

  Blocks blocks_;
};

}  // namespace crowd
