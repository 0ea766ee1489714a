// crowd_stale(model): 1 if what the model was fitted on has changed since, else 0.

#include "extension/sqlite/function.h"
#include "extension/store/model_source.h"

namespace crowd {

void register_crowd_stale(const SharedConnection& connection) {
  // It reads only tables that are given by name, as the relations do.
  register_scalar(connection->db, {"crowd_stale", 1, SQLITE_INNOCUOUS},
                  [connection](sqlite3_context* call, Arguments arguments) {
                    const Source name = Source::from_argument(arguments[0]);
                    const StoredModel model(require_model(*connection, name, "the argument"));
                    set_result(call, is_stale(model));
                  });
}

}  // namespace crowd
