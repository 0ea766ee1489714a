#pragma once

#include <string>

#include "core/ingest/spellings.h"

namespace crowd {

// The names that an option such as skip_items lists.
class SkippedNames {
 public:
  SkippedNames(const ValueList& names, CaseRule rule, Runtime& runtime)
      : keys_(index_of(name_keys(names, rule, runtime))), rule_(rule) {}

  bool empty() const { return keys_.size() == 0; }
  bool has(const Value& name) {
    return !empty() && keys_.find(name_key_of(name, rule_, scratch_)) != Interner::kAbsent;
  }

 private:
  Interner keys_;
  CaseRule rule_;
  std::string scratch_;
};

inline ValueList listed_values(const Options& options, std::string_view name) {
  ValueList values;
  for (const std::string& value : options.list(name)) values.push_back(value);
  return values;
}

}  // namespace crowd
