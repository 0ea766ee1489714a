#include "core/kinds/common/options.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ingest/key.h"

namespace crowd {

Options parse_options(const Value& argument) {
  if (argument.is_null()) return {};
  if (argument.is_text()) return Options::parse(argument.bytes());
  throw Error(
      concat("the options must be text such as 'method=majority', not ", describe(argument)));
}

void check_reading_options(const Options& options) {
  const bool wide = options.text("layout") == "wide";
  if (wide && (options.has("worker") || options.has("label"))) {
    throw Error("a wide source has no worker or label column; name its columns with workers=[...]");
  }
  if (!wide && options.has("workers")) {
    throw Error(
        "option workers lists the columns of a wide source; add layout=wide, or name the "
        "worker column with worker=");
  }
  if (options.has("gold") && options.has("gold_column")) {
    throw Error("gold and gold_column are both given; keep one");
  }
  if (options.has("time") != (options.text("repeats") == "latest")) {
    throw Error("repeats=latest and time=COLUMN go together; give both or neither");
  }
}

}  // namespace crowd
