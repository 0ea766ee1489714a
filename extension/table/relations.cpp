#include <array>

#include "extension/table/relation.h"

namespace crowd {

#define CROWD_RELATION(name) extern const Relation name##_relation;
#include "extension/relations.def"
#undef CROWD_RELATION

std::span<const Relation* const> all_relations() {
  static constexpr std::array kRelations = {
#define CROWD_RELATION(name) &name##_relation,
#include "extension/relations.def"
#undef CROWD_RELATION
  };
  return kRelations;
}

}  // namespace crowd
