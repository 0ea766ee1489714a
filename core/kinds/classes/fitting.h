#pragma once

#include <any>
#include <deque>
#include <memory>
#include <vector>

#include "core/base/digest.h"
#include "core/kinds/classes/result.h"

namespace crowd {

// Gives every group a fit of its own, which no cache keeps.
void fit_uncached(GroupedData& inputs, Context& context);

// Recent fits, found by the content of their votes and options. No counter of SQLite's sees every
// change of a source, so each use scans it again, and only the fitting is saved.
class FitCache {
 public:
  // The one in Environment::cache, which is made on first use.
  static FitCache& in(std::any& cache) {
    return cache.has_value() ? std::any_cast<FitCache&>(cache) : cache.emplace<FitCache>();
  }

  // Gives every group its fit, which is computed unless the same votes were fitted before.
  void fit(GroupedData& inputs, Context& context);

 private:
  using Fits = std::shared_ptr<const std::vector<Fit>>;
  struct Entry {
    Digest content;
    std::size_t bytes;
    Fits kept;  // Null once it is over the budget, but a cursor may still hold the fits.
    Fits::weak_type in_use;
  };

  Fits find(const Digest& content) const;
  void keep(const Digest& content, const Fits& fits);

  std::deque<Entry> newest_first_;
};

}  // namespace crowd
