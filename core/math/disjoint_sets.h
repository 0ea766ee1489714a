#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace crowd {

// Union-find with path halving.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), std::uint32_t{0});
  }

  std::uint32_t root(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  // Whether they were apart.
  bool join(std::uint32_t first, std::uint32_t second) {
    first = root(first);
    second = root(second);
    parents_[second] = first;
    return first != second;
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace crowd
