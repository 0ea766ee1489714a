#include <array>

#include "extension/table/relation.h"

namespace crowd {

#define CROWD_RELATION(name)        \
  namespace name##_table {          \
    extern const Relation relation; \
  }
#include "extension/relations.def"
#undef CROWD_RELATION

std::span<const Relation* const> all_relations() {
  static constexpr std::array kRelations = {
#define CROWD_RELATION(name) &name##_table::relation,
#include "extension/relations.def"
#undef CROWD_RELATION
  };
  return kRelations;
}

}  // namespace crowd
