#include "extension/store/shadow.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/text.h"
#include "core/ingest/key.h"
#include "extension/sqlite/barrier.h"

namespace crowd {
namespace {

// Sums of probabilities may pass 1 by their rounding.
constexpr double kRoundingSlack = 1e-6;

bool is_valid(const Value& value, FieldType type) {
  const bool is_integer = value.type() == ValueType::integer;
  const auto is_between = [&](double low, double high) {
    return value.is_number() && value.real() >= low && value.real() <= high;
  };
  switch (type) {
    case FieldType::anything:
      return true;
    case FieldType::key:
      return !value.is_null();
    case FieldType::row_id:
    case FieldType::integer:
      return is_integer;
    case FieldType::count:
      return is_integer && is_between(0, std::numeric_limits<std::uint32_t>::max());
    case FieldType::flag:
      return is_integer && is_between(0, 1);
    case FieldType::real:
      return value.is_number() && std::isfinite(value.real());
    case FieldType::real_or_null:
      return value.is_null() || value.is_number();
    case FieldType::share_or_null:
      return value.is_null() || is_between(-kRoundingSlack, 1 + kRoundingSlack);
    case FieldType::text:
      return value.is_text();
    default:
      return value.is_null() || value.is_text();
  }
}

std::vector<Field> fields_named(const Layout& layout, const std::vector<std::string_view>& names) {
  if (names.empty()) return {layout.fields.begin(), layout.fields.end()};
  std::vector<Field> fields;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(layout.fields, name, &Field::name);
    if (found == layout.fields.end()) throw Error(concat("no stored column ", quote(name)));
    fields.push_back(*found);
  }
  return fields;
}

std::string column_list(std::span<const Field> fields, std::string_view prefix) {
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(concat(prefix, quote_name(field.name)));
  return join(names);
}

Value checked(const Shadow& shadow, const Layout& layout, const Field& field, const Value& value) {
  if (is_valid(value, field.type)) return value;
  throw shadow.damage(layout, concat("holds ", describe(value), " in the column ", field.name));
}

std::string insert_sql(const Shadow& shadow, const Layout& layout, std::string_view verb) {
  return concat(verb, " INTO ", shadow.table(layout), '(', column_list(layout.fields, ""),
                ") VALUES (", join(std::vector<std::string_view>(layout.fields.size(), "?")), ')');
}

constexpr std::string_view kAtPosition = " AS s WHERE s.fit = ?1 AND s.position = ?2";

std::string update_sql(const Shadow& shadow, const Layout& layout, std::string_view key,
                       std::string_view indexed) {
  std::vector<std::string> changes;
  std::string condition;
  for (std::size_t at = 0; at < layout.fields.size(); ++at) {
    const std::string_view name = layout.fields[at].name;
    if (name == indexed) continue;
    (name == key ? condition : changes.emplace_back()) = concat(name, " = ?", at + 1);
  }
  return concat("UPDATE ", shadow.table(layout), " SET ", join(changes), " WHERE ", condition);
}

}  // namespace

std::string Shadow::table(const Layout& layout) const {
  return concat(quote_name(schema), '.', quote_name(concat(name, '_', layout.suffix)));
}

std::string Shadow::home_schema() const { return ascii_lower(schema) == "temp" ? "" : schema; }

void Shadow::create_tables(Tables tables) const {
  for (const Layout* layout : tables) {
    std::vector<std::string> columns;
    for (const Field& field : layout->fields) {
      columns.push_back(std::string(trim(concat(field.name, ' ', declared_type(field.type)))));
    }
    try {
      Statement(db(), concat("CREATE TABLE ", table(*layout), '(', join(columns), layout->ending))
          .run();
    } catch (const SqliteError& error) {
      if (error.code() != SQLITE_ERROR) throw;
      throw Error(concat(title(), " needs a table of its own, but ", error.what(),
                         "; give the model another name"));
    }
  }
}

void Shadow::drop_tables(Tables tables) const {
  for (const Layout* layout : tables) {
    Statement(db(), "DROP TABLE IF EXISTS " + table(*layout)).run();
  }
}

void Shadow::rename_tables(Tables tables, const std::string& new_name) {
  for (const Layout* layout : tables) {
    Statement(db(), concat("ALTER TABLE ", table(*layout), " RENAME TO ",
                           quote_name(concat(new_name, '_', layout->suffix))))
        .run();
  }
  name = new_name;
}

Error Shadow::damage(const Layout& layout, std::string_view what) const {
  const bool holds_definition = &layout == &kInfoTable;
  return Error(concat(title(), " is damaged: its table ", quote(concat(name, '_', layout.suffix)),
                      ' ', what, "; ", holds_definition ? "" : "'refresh' it, and if that fails, ",
                      "drop it and create it again"));
}

void Shadow::expect_rows(const Layout& layout, std::size_t found, std::int64_t written) const {
  if (std::cmp_equal(found, written)) return;
  throw damage(layout, concat("has ", counted(found, "row"), " in place of ", written));
}

Statement Shadow::prepare(const Layout& layout, std::string_view sql) const {
  try {
    return {db(), sql};
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_ERROR) throw;
    // A low limit must not pass for damage, whose cure is to drop the model.
    const int variables = sqlite3_limit(db(), SQLITE_LIMIT_VARIABLE_NUMBER, -1);
    if (std::cmp_less(variables, layout.fields.size())) {
      throw Error(concat("this connection allows ", variables, " SQL variables, too few for the ",
                         "model ", quote(name), "; raise SQLITE_LIMIT_VARIABLE_NUMBER to 32"));
    }
    throw damage(layout, concat("cannot be used (", error.what(), ')'));
  }
}

void Shadow::scan(const Layout& layout, const std::vector<std::string_view>& columns,
                  const VisitRow& visit) const {
  const std::vector<Field> fields = fields_named(layout, columns);
  const NestingGuard nesting(*connection);
  try {
    connection->scanner.scan(db(), {table(layout)},
                             std::vector<std::string>(columns.begin(), columns.end()),
                             [&](Row row) {
                               for (std::size_t at = 0; at < row.size(); ++at)
                                 checked(*this, layout, fields[at], row[at]);
                               visit(row);
                             });
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_ERROR) throw;
    throw damage(layout, concat("cannot be read (", error.what(), ')'));
  }
}

void Shadow::run(const Layout& layout, std::string_view sql,
                 std::initializer_list<Value> values) const {
  Statement statement = prepare(layout, sql);
  int parameter = 0;
  for (const Value& value : values) statement.bind(++parameter, value);
  statement.run();
}

ShadowRows::ShadowRows(const Shadow& shadow, const Layout& layout,
                       const std::vector<std::string_view>& columns, std::string_view tail)
    : shadow_(shadow),
      layout_(layout),
      fields_(fields_named(layout, columns)),
      statement_(shadow.prepare(layout, concat("SELECT ", column_list(fields_, "s."), " FROM ",
                                               shadow.table(layout), " AS s ", tail))) {}

bool ShadowRows::step() {
  // In a hostile file the table may be a view over its own model.
  const NestingGuard nesting(*shadow_.connection);
  try {
    return statement_.step();
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_ERROR) throw;
    throw shadow_.damage(layout_, concat("cannot be read (", error.what(), ')'));
  }
}

Value ShadowRows::operator[](std::size_t column) const {
  return checked(shadow_, layout_, fields_[column], statement_.column(static_cast<int>(column)));
}

Value ShadowRows::get(std::string_view column) const {
  const auto found = std::ranges::find(fields_, column, &Field::name);
  return found != fields_.end() ? (*this)[found - fields_.begin()] : Value();
}

ShadowWriter::ShadowWriter(const Shadow& shadow, const Layout& layout)
    : statement_(shadow.prepare(layout, insert_sql(shadow, layout, "INSERT"))),
      columns_(static_cast<int>(layout.fields.size())) {}

ShadowWriter::ShadowWriter(const Shadow& shadow, const Layout& layout, std::string_view key,
                           std::string_view indexed)
    : statement_(shadow.prepare(layout, update_sql(shadow, layout, key, indexed))),
      columns_(static_cast<int>(layout.fields.size())) {}

ShadowWriter& ShadowWriter::operator<<(const Value& value) {
  statement_.bind(++given_, value);
  if (given_ == columns_) {
    given_ = 0;
    statement_.run();
  }
  return *this;
}

FitRowWriter::FitRowWriter(const Shadow& shadow, const Layout& layout)
    : shadow_(shadow),
      layout_(layout),
      replace_(shadow.prepare(layout, insert_sql(shadow, layout, "REPLACE"))),
      select_(shadow.prepare(layout, concat("SELECT ", column_list(layout.fields, "s."), " FROM ",
                                            shadow.table(layout), kAtPosition))),
      delete_(shadow.prepare(layout, concat("DELETE FROM ", shadow.table(layout), kAtPosition))),
      positions_(shadow, layout, {"position"}, "WHERE s.fit = ?1") {}

void FitRowWriter::start(std::int64_t fit, bool has_rows) {
  fit_ = fit;
  has_rows_ = has_rows;
  given_.clear();
}

FitRowWriter& FitRowWriter::at(std::int64_t position) {
  if (has_rows_) given_.push_back(position);
  row_.clear();
  return *this << fit_ << position;
}

FitRowWriter& FitRowWriter::operator<<(const Value& value) {
  row_.emplace_back(value);
  if (row_.size() < layout_.fields.size() || (has_rows_ && is_stored())) return *this;
  int parameter = 0;
  for (const OwnedValue& cell : row_) replace_.bind(++parameter, cell.view());
  replace_.run();
  return *this;
}

bool FitRowWriter::is_stored() {
  const NestingGuard nesting(*shadow_.connection);
  bool same = select_.bind(1, fit_).bind(2, row_[1].view()).step();
  for (std::size_t at = 2; same && at < row_.size(); ++at) {
    const Value given = row_[at].view();
    const bool is_real = given.is_number() && declared_type(layout_.fields[at].type) == "REAL";
    same = select_.column(static_cast<int>(at)) == (is_real ? Value(given.real()) : given);
  }
  select_.reset();
  return same;
}

void FitRowWriter::finish(Runtime& runtime) {
  if (!has_rows_) return;
  std::ranges::sort(given_);
  std::vector<std::int64_t> gone;
  for (positions_.seek(fit_); positions_.step(); runtime.poll(16)) {
    const std::int64_t position = positions_[0].integer();
    if (!std::ranges::binary_search(given_, position)) gone.push_back(position);
  }
  for (const std::int64_t position : gone) {
    runtime.poll(128);
    delete_.bind(1, fit_).bind(2, position).run();
  }
}

}  // namespace crowd
