#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

// The shadow tables of a model. docs/model-format.md describes them; any change is a new format.
namespace crowd {

constexpr std::int64_t kModelFormat = 2;
// The limit on a fit's id and on the generation, so that adding 1 cannot overflow.
constexpr std::int64_t kLargestId = std::int64_t{1} << 62;

// What a column may hold. Whatever is read is checked against it.
enum class FieldType : std::uint8_t {
  anything,
  key,  // Anything but NULL.
  row_id,
  integer,
  count,  // An integer from 0 to 2^32 - 1.
  flag,
  real,
  real_or_null,
  share_or_null,  // From 0 to 1.
  text,
  text_or_null,
};

std::string_view declared_type(FieldType type);

struct Field {
  std::string_view name;
  FieldType type;
};

struct Layout {
  std::string_view suffix;  // Without an underscore: SQLite splits a shadow name at its last one.
  std::span<const Field> fields;
  std::string_view ending;  // What follows the columns in CREATE TABLE.
};

extern const Layout kInfoTable, kFitsTable, kItemsTable, kWorkersTable, kClassesTable,
    kConfusionTable, kParametersTable, kFitStateTable, kWorkerIdsTable, kSurenessTable;

inline constexpr std::array kShadowTables = {&kInfoTable,      &kFitsTable,    &kItemsTable,
                                             &kWorkersTable,   &kClassesTable, &kConfusionTable,
                                             &kParametersTable};
// What format 2 added to a model of classes.
inline constexpr std::array kAddedTables = {&kFitStateTable, &kWorkerIdsTable, &kSurenessTable};

}  // namespace crowd
