#include "core/kinds/classes/model/parameters.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace crowd {
namespace {

std::vector<double> unseen_row(const Block& block) {
  if (!block.unseen.empty()) return block.unseen;
  std::vector<double> mean(block.width);
  if (block.width == 0) return mean;
  const std::size_t rows = block.values.size() / block.width;
  for (std::size_t at = 0; at < block.values.size(); ++at) {
    mean[at % block.width] += block.values[at] / static_cast<double>(rows);
  }
  return mean;
}

}  // namespace

void Parameters::set(std::string_view name, Block block) {
  blocks_[std::string(name)] = std::move(block);
}

void Parameters::set_shared(std::string_view name, std::vector<double> values) {
  const std::size_t width = values.size();
  set(name, {false, width, std::move(values), {}});
}

void Parameters::set_per_worker(std::string_view name, std::size_t width,
                                std::vector<double> values, std::vector<double> unseen) {
  set(name, {true, width, std::move(values), std::move(unseen)});
}

std::span<const double> Parameters::checked(std::string_view name, bool per_worker,
                                            std::size_t rows, std::size_t width) const {
  const auto found = blocks_.find(name);
  if (found == blocks_.end() || found->second.per_worker != per_worker ||
      found->second.width != width || found->second.values.size() != rows * width) {
    throw Error(concat("the parameter block ", quote(name),
                       " is missing or damaged; refresh the model that holds it"));
  }
  return found->second.values;
}

std::span<const double> Parameters::shared(std::string_view name, std::size_t width) const {
  return checked(name, false, 1, width);
}

std::span<const double> Parameters::per_worker(std::string_view name, std::size_t workers,
                                               std::size_t width) const {
  return checked(name, true, workers, width);
}

std::size_t Parameters::bytes() const {
  std::size_t total = 0;
  for (const auto& [name, block] : blocks_) total += block.values.size() * sizeof(double);
  return total;
}

Parameters Parameters::for_workers(std::span<const WorkerId> former_ids) const {
  Parameters moved;
  for (const auto& [name, block] : blocks_) {
    if (!block.per_worker) {
      moved.set(name, block);
      continue;
    }
    std::vector<double> unseen = unseen_row(block);
    std::vector<double> values;
    values.reserve(former_ids.size() * block.width);
    for (const WorkerId former : former_ids) {
      const auto row = former == kUnseenWorker ? std::span(unseen) : block.row(former);
      values.insert(values.end(), row.begin(), row.end());
    }
    moved.set_per_worker(name, block.width, std::move(values), std::move(unseen));
  }
  return moved;
}

}  // namespace crowd
