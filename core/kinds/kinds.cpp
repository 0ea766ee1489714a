#include "core/kinds/kinds.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/kinds/listings.h"

namespace crowd {

#define CROWD_KIND(name)    \
  namespace name##_kind {   \
    extern const Kind kind; \
  }
#include "core/kinds/kinds.def"
#undef CROWD_KIND

namespace {

constexpr std::array kKinds = {
#define CROWD_KIND(name) &name##_kind::kind,
#include "core/kinds/kinds.def"
#undef CROWD_KIND
};

std::vector<std::string_view> kinds_with(std::string_view relation) {
  std::vector<std::string_view> names;
  for (const Kind* kind : kKinds) {
    if (find_relation(*kind, relation) != nullptr) names.push_back(kind->name);
  }
  return names;
}

}  // namespace

std::span<const Kind* const> all_kinds() { return kKinds; }

std::vector<const Relation*> all_relations() {
  std::vector<const Relation*> all{&kMethodsListing, &kOptionsListing};
  for (const Kind* kind : kKinds) {
    for (const Relation* relation : kind->relations()) {
      if (std::ranges::count(all, relation->name, &Relation::name) == 0) all.push_back(relation);
    }
  }
  return all;
}

const Kind& find_kind(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Kind* kind : kKinds) {
    if (kind->name == ascii_lower(name)) return *kind;
    names.push_back(kind->name);
  }
  throw Error(concat("option kind must be one of ", join(names), ", not ", quote(name)));
}

const Relation* find_relation(const Kind& kind, std::string_view name) {
  if (name == kind.report->name) return kind.report;
  for (const Relation* relation : kind.relations()) {
    if (relation->name == name) return relation;
  }
  return nullptr;
}

const Relation& require_relation(const Kind& kind, std::string_view name) {
  if (const Relation* relation = find_relation(kind, name)) return *relation;
  std::vector<std::string_view> own;
  for (const Relation* relation : kind.relations()) own.push_back(relation->name);
  throw Error(concat("this is for ", join(kinds_with(name)), ", not for ", kind.name, "; use ",
                     own.front(), ", or one of ", join(std::span(own).subspan(1))));
}

const Kind* implied_kind(std::string_view relation) {
  const std::vector<std::string_view> names = kinds_with(relation);
  const bool is_clear = names.size() == 1 || names.front() == kKinds.front()->name;
  return is_clear ? &find_kind(names.front()) : nullptr;
}

const Kind& kind_with_columns(std::span<const std::string> names, std::string_view relation) {
  const Kind* best = nullptr;
  std::size_t most = 0;
  for (const Kind* kind : kKinds) {
    const std::size_t count = kind->count_own_columns(names);
    if (count >= most) best = count > most ? kind : nullptr;
    most = std::max(most, count);
  }
  if (best != nullptr) return *best;
  throw Error(concat("the columns do not tell the kind of answer; pass kind= with one of ",
                     join(kinds_with(relation)), ". For classes, use crowd_workers"));
}

}  // namespace crowd
