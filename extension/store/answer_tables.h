#pragma once

#include <array>
#include <vector>

#include "core/engine/kind.h"
#include "extension/store/layout.h"

namespace crowd {

// The shadow tables of a model whose answers are not classes. Each holds the rows of the kind's
// relation that names it in `stored_in`.
class AnswerTables {
 public:
  struct Stored {
    const Relation* relation;
    Layout layout;
    std::string_view counted_in;  // The column of the fits table with a fit's number of rows.
  };

  explicit AnswerTables(const Kind& kind);
  AnswerTables(const AnswerTables&) = delete;
  AnswerTables& operator=(const AnswerTables&) = delete;

  const Stored& fits() const { return stored_[0]; }
  const Stored& items() const { return stored_[1]; }
  // All but the fits table.
  std::span<const Stored> by_fit() const { return std::span(stored_).subspan(1); }
  // Null if the relation is not stored.
  const Stored* find(const Relation& relation) const;
  // With the info table.
  std::vector<const Layout*> layouts() const;

 private:
  std::array<std::vector<Field>, 4> fields_;
  std::array<Stored, 4> stored_{};
};

}  // namespace crowd
