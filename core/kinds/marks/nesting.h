#pragma once

#include <span>
#include <vector>

#include "core/kinds/marks/marks.h"

namespace crowd::marks {

// A mark that may enter the consensus.
struct Proposal {
  Mark mark;
  double confidence = 1;
  std::uint32_t agreeing = 0;
  std::span<const std::uint32_t> members = {};  // The workers' marks that it stands for.
};

// Which spans of a consensus may overlap, under the option nested.
class Nesting {
 public:
  Nesting(const MarkTable& table, std::string_view rule, Runtime& runtime);

  // Going from the surest to the least sure, drops each that may not overlap a kept one. They
  // come, and stay, in the order of their marks.
  void resolve(std::vector<Proposal>& proposals);
  std::uint64_t dropped() const { return dropped_; }

 private:
  bool may_overlap(const Proposal& one, const Proposal& other);

  const MarkTable& table_;
  std::string_view rule_;
  Runtime& runtime_;
  bool is_usual_ = false;  // Whether the workers often nest their own spans.
  std::uint64_t dropped_ = 0;
  std::vector<std::uint32_t> mark_of_sheet_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> clashes_;  // The less sure one first.
  std::vector<char> is_dropped_;
};

}  // namespace crowd::marks
