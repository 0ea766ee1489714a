#pragma once

#include <set>
#include <utility>
#include <vector>

#include "core/ingest/input_problem.h"
#include "core/ingest/interner.h"

namespace crowd {

// Known answers by item. One set may serve several fits, and it remembers which items any matched.
class Gold {
 public:
  // A row with a blank item or answer is ignored.
  void add(const Value& item, const Value& answer);
  bool empty() const { return items_.size() == 0; }

  // The distinct answers given for an item, as indices into answers().
  std::vector<std::uint32_t> match(const Value& item);
  const ValueList& answers() const { return answers_.values(); }

  std::size_t unmatched() const;
  std::size_t matched() const { return items_.size() - unmatched(); }
  // The first in key order, described; empty if there is none.
  std::string first_unmatched() const;

 private:
  Interner items_;
  Interner answers_;
  std::vector<std::uint32_t> first_answer_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> further_answers_;
  std::vector<bool> matched_;
};

}  // namespace crowd
