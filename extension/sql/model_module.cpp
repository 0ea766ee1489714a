// crowd_model: a virtual table that keeps a fit in shadow tables, and takes commands by INSERT.

#include <algorithm>
#include <new>
#include <utility>

#include "core/base/text.h"
#include "core/ingest/key.h"
#include "extension/query/model.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/barrier.h"
#include "extension/store/integrity.h"
#include "extension/store/model_reader.h"

namespace crowd {
namespace model_module {
namespace {

constexpr const char* kName = "crowd_model";

// It holds nothing of the fit, which a rollback could outdate.
struct Model : sqlite3_vtab {
  Model(const SharedConnection& shared, const char* schema, const char* name, const Kind& kind)
      : sqlite3_vtab(),
        connection(shared),
        shadow(shared.get(), {schema, name, TableKind::virtual_table}),
        shape(kind),
        typing(shape.columns().size()) {}

  template <class Body>
  int guarded(const Body& body) {
    return guard(kName, &zErrMsg, body);
  }

  SharedConnection connection;
  Shadow shadow;
  ModelShape shape;
  ModelTyping typing;  // As declared.
  std::unique_ptr<ModelReader> spare_reader;
};

struct Cursor : sqlite3_vtab_cursor {
  std::unique_ptr<ModelReader> reader;
};

Model& model_of(sqlite3_vtab* table) { return *static_cast<Model*>(table); }
std::unique_ptr<ModelReader>& reader_of(sqlite3_vtab_cursor* cursor) {
  return static_cast<Cursor*>(cursor)->reader;
}

KeyTypes stored_types(const Shadow& shadow) {
  try {
    ModelInfo info(shadow);
    return KeyTypes::stored(info.open());
  } catch (const Error&) {
    return {};  // Reading it will say what is wrong, and it can still be dropped.
  }
}

// What a key column holds, judged by the first and last rows: numbers come first, and blobs last.
struct KeySample {
  bool is_mixed = false;
  bool numbers_as_text = false;
};

KeySample sample_keys(const Shadow& shadow, const Layout& items, std::string_view column) {
  try {
    ShadowRows first(shadow, items, {column}, "ORDER BY s.id");
    ShadowRows last(shadow, items, {column}, "ORDER BY s.id DESC");
    if (!first.step() || !last.step()) return {};
    const Value key = first[0];
    const Value other = last[0];
    if (key.is_null() || other.is_null() || key.type() == other.type()) {
      return {.numbers_as_text = key.is_text() && key_of(key).is_number()};
    }
    return {.is_mixed = !key.is_number() || !other.is_number()};
  } catch (const Error&) {
    return {};
  } catch (const SqliteError& error) {
    // The table is a view over this very model. Reading it will say so, and it can be dropped.
    if (error.code() == SQLITE_LOCKED) return {};
    throw;
  }
}

void declare(Model& model) {
  const Shadow& shadow = model.shadow;
  const KeyTypes types = stored_types(shadow);
  std::vector<std::string> declared;
  for (std::size_t at = 0; at < model.typing.size(); ++at) {
    const ColumnSpec column = model.shape.columns()[at];
    std::string_view type = declared_type(model.shape.items().fields[at].type);
    if (column.kind == ColumnKind::item) type = types.item;
    if (column.kind == ColumnKind::label) type = types.label;
    if (column.kind == ColumnKind::group) type = types.group;
    if (!type.empty())
      model.typing[at].affinity = type == "TEXT" ? Affinity::text : Affinity::numeric;
    if (column.kind != ColumnKind::plain) {
      const KeySample sample = sample_keys(shadow, model.shape.items(), column.name);
      model.typing[at].is_mixed = sample.is_mixed;
      // Other columns keep BINARY, under which a join can use the other table's index.
      if (type.empty() && sample.numbers_as_text) type = key_collation();
    }
    declared.push_back(concat(quote_name(column.name), ' ', type));
  }
  sqlite3* const db = shadow.db();
  check(db, sqlite3_declare_vtab(
                db, concat("CREATE TABLE x(", join(declared), ", command HIDDEN)").c_str()));
  check(db, sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS));
}

// Restores last_insert_rowid(), which the inserts into shadow tables must not change.
class KeptRowId {
 public:
  explicit KeptRowId(sqlite3* db) : db_(db), value_(sqlite3_last_insert_rowid(db)) {}
  KeptRowId(const KeptRowId&) = delete;
  KeptRowId& operator=(const KeptRowId&) = delete;
  ~KeptRowId() { sqlite3_set_last_insert_rowid(db_, value_); }

 private:
  sqlite3* db_;
  sqlite3_int64 value_;
};

// Classes if the arguments are unreadable or from a later release, so that it can still be dropped.
const Kind& declared_kind(std::span<const char* const> arguments) {
  try {
    return kind_in(parse_arguments(arguments));
  } catch (const Error&) {
    return kind_in({});
  }
}

// Connecting never touches the source, so that a model outlives it.
template <bool Creates>
int connect(sqlite3* db, void* data, int count, const char* const* arguments, sqlite3_vtab** out,
            char** message) {
  return guard(kName, message, [&] {
    const auto own = std::span(arguments, count).subspan(3);
    auto model = std::make_unique<Model>(*static_cast<SharedConnection*>(data), arguments[1],
                                         arguments[2], declared_kind(own));
    if (Creates) {
      const KeptRowId kept(db);
      create_empty_model(model->shadow, model->shape.tables(kModelFormat),
                         parse_definition(model->shadow, parse_arguments(own)));
      run_command(model->shadow, Command::create);
    }
    declare(*model);
    *out = model.release();
  });
}

int disconnect(sqlite3_vtab* table) {
  sqlite3_free(table->zErrMsg);
  delete &model_of(table);
  return SQLITE_OK;
}

// A table with the name of one that its format lacks is the user's.
std::int64_t format_to_drop(const Shadow& shadow) {
  try {
    return stored_format(shadow);
  } catch (const Error&) {
    return kModelFormat;
  }
}

int destroy(sqlite3_vtab* table) {
  Model& model = model_of(table);
  const int code = model.guarded(
      [&] { model.shadow.drop_tables(model.shape.tables(format_to_drop(model.shadow))); });
  return code == SQLITE_OK ? disconnect(table) : code;
}

int rename(sqlite3_vtab* table, const char* new_name) {
  Model& model = model_of(table);
  return model.guarded([&] {
    model.spare_reader.reset();
    // It throws for a later format, which may have tables that we would leave behind.
    const std::int64_t format = stored_format(model.shadow);
    model.shadow.rename_tables(model.shape.tables(format), new_name);
  });
}

int is_shadow_name(const char* suffix) {
  const auto matches = [&](const Layout* layout) {
    return std::ranges::equal(std::string_view(suffix), layout->suffix, [](char given, char own) {
      return given == own || given == own - 'a' + 'A';
    });
  };
  return std::ranges::any_of(kShadowTables, matches) || std::ranges::any_of(kAddedTables, matches)
             ? 1
             : 0;
}

int best_index(sqlite3_vtab* table, sqlite3_index_info* info) {
  Model& model = model_of(table);
  return model.guarded([&] { choose_model_plan(*info, model.shape.columns(), model.typing); });
}

int open(sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
  return model_of(table).guarded([&] { *out = new Cursor(); });
}

int close(sqlite3_vtab_cursor* base) {
  const std::unique_ptr<Cursor> cursor(static_cast<Cursor*>(base));
  if (!cursor->reader) return SQLITE_OK;
  cursor->reader->close();
  model_of(base->pVtab).spare_reader = std::move(cursor->reader);
  return SQLITE_OK;
}

int filter(sqlite3_vtab_cursor* cursor, int /*number*/, const char* text, int count,
           sqlite3_value** values) {
  Model& model = model_of(cursor->pVtab);
  return model.guarded([&] {
    std::unique_ptr<ModelReader>& reader = reader_of(cursor);
    if (!reader) reader = std::move(model.spare_reader);
    if (!reader) reader = std::make_unique<ModelReader>(model.shadow, model.shape, model.typing);
    reader->start(text, Arguments(values, count));
  });
}

int next(sqlite3_vtab_cursor* cursor) {
  return model_of(cursor->pVtab).guarded([&] { reader_of(cursor)->advance(); });
}

int eof(sqlite3_vtab_cursor* cursor) {
  return !reader_of(cursor) || reader_of(cursor)->done() ? 1 : 0;
}

int column(sqlite3_vtab_cursor* cursor, sqlite3_context* call, int index) {
  if (eof(cursor) != 0 || std::cmp_greater_equal(index, model_of(cursor->pVtab).typing.size()))
    return SQLITE_OK;
  return model_of(cursor->pVtab).guarded([&] { set_result(call, reader_of(cursor)->cell(index)); });
}

int rowid(sqlite3_vtab_cursor* cursor, sqlite3_int64* out) {
  return model_of(cursor->pVtab).guarded([&] {
    *out = eof(cursor) != 0 ? 0 : reader_of(cursor)->row_id();
  });
}

// The arguments of xUpdate are the old and the new rowid, and then the columns.
void obey(const Model& model, Arguments values) {
  const Shadow& shadow = model.shadow;
  const std::string usage =
      concat("INSERT INTO ", quote_name(shadow.name), "(command) VALUES ('refresh') or ('update')");
  const Value given = read_value(values.back());
  const std::string word = given.is_text() ? ascii_lower(trim(given.bytes())) : "";
  ItemChoice chosen;
  bool changes_rows = values.size() == 1;
  for (std::size_t at = 0; at + 1 < values.size(); ++at) {
    const Value value = read_value(values[at]);
    const std::string_view column = at >= 2 ? model.shape.columns()[at - 2].name : "";
    if (!given.is_null() && (column == "item" || column == "group_key")) {
      (column == "item" ? chosen.item : chosen.group_key) = value;
    } else if (!value.is_null()) {
      changes_rows = true;
    }
  }
  if (changes_rows) {
    throw Error(concat("the rows of a model cannot be changed; change its source or its gold, ",
                       "and then run ", usage));
  }
  if (word != "refresh" && word != "update") {
    throw Error(concat("unknown command ", describe(given), "; run ", usage));
  }
  if (word == "refresh" && !(chosen.item.is_null() && chosen.group_key.is_null())) {
    throw Error(
        "'refresh' fits the whole model, and takes no item or group_key; for one item, use "
        "'update'");
  }
  run_command(shadow, word == "update" ? Command::update : Command::refresh, chosen);
}

int update(sqlite3_vtab* table, int count, sqlite3_value** values, sqlite3_int64* row_id) {
  Model& model = model_of(table);
  return model.guarded([&] {
    const KeptRowId kept(model.shadow.db());
    *row_id = sqlite3_last_insert_rowid(model.shadow.db());
    obey(model, Arguments(values, count));
  });
}

// Without xBegin and xSavepoint, SQLite would not tell of a rollback.
int begin(sqlite3_vtab* /*table*/) { return SQLITE_OK; }
int savepoint(sqlite3_vtab* /*table*/, int /*level*/) { return SQLITE_OK; }
int roll_back(sqlite3_vtab* table) {
  ++model_of(table).connection->model_changes;
  return SQLITE_OK;
}
int roll_back_to(sqlite3_vtab* table, int /*level*/) { return roll_back(table); }

int integrity(sqlite3_vtab* table, const char* /*schema*/, const char* /*name*/, int /*flags*/,
              char** damage) {
  Model& model = model_of(table);
  return model.guarded([&] {
    const std::string found = find_damage(model.shadow);
    if (found.empty()) return;
    *damage = sqlite3_mprintf("%s: %s", kName, found.c_str());
    if (*damage == nullptr) throw std::bad_alloc();
  });
}

// SQLite 3.44 added xIntegrity at the end of the module. Older headers lack it, and older hosts
// never look there.
struct ModuleWithIntegrity {
  sqlite3_module module;
  decltype(&integrity) check;
};

constexpr ModuleWithIntegrity kModule = [] {
  sqlite3_module module{};
  module.iVersion = 4;
  module.xCreate = connect<true>;
  module.xConnect = connect<false>;
  module.xBestIndex = best_index;
  module.xDisconnect = disconnect;
  module.xDestroy = destroy;
  module.xOpen = open;
  module.xClose = close;
  module.xFilter = filter;
  module.xNext = next;
  module.xEof = eof;
  module.xColumn = column;
  module.xRowid = rowid;
  module.xUpdate = update;
  module.xBegin = begin;
  module.xRollback = roll_back;
  module.xRename = rename;
  module.xSavepoint = savepoint;
  module.xRollbackTo = roll_back_to;
  module.xShadowName = is_shadow_name;
#if SQLITE_VERSION_NUMBER >= 3044000
  module.xIntegrity = integrity;
#endif
  return ModuleWithIntegrity{module, integrity};
}();

}  // namespace
}  // namespace model_module

void register_crowd_model(const SharedConnection& connection) {
  check(connection->db,
        sqlite3_create_module_v2(connection->db, model_module::kName, &model_module::kModule.module,
                                 new SharedConnection(connection),
                                 [](void* data) { delete static_cast<SharedConnection*>(data); }));
}

}  // namespace crowd
