#pragma once

#include <optional>

#include "extension/store/pretrained_model.h"

// All that a fit of classes reads: the source, its gold, and what the options history and model
// name.
namespace crowd {

// What an item update reads: one item, which needs no history, or whole groups.
enum class Part : std::uint8_t { item, groups };

class InputReader {
 public:
  // The first two must outlive it.
  InputReader(Connection& connection, const Source& source, const Options& given,
              std::span<const OptionSpec> extra = {});

  const Request& request() const { return request_; }
  GroupedData read(Input input = Input::votes);
  // Reads `rows`, which are some of the source's. It refuses a faulty vote, but nothing that more
  // rows may cure, such as gold that matches no item yet.
  GroupedData read_part(SourceTable& rows, Part part);

 private:
  void add_earlier_fits(GroupedData& inputs, Input input, Runtime& runtime);

  Connection& connection_;
  const Source& source_;
  std::optional<PretrainedModel> pretrained_;
  Request request_;
};

inline GroupedData read_inputs(Connection& connection, const Source& source, const Options& given,
                               std::span<const OptionSpec> extra = {}, Input input = Input::votes) {
  return InputReader(connection, source, given, extra).read(input);
}

// The same for a model's own source. One that grew by item updates may not have reached any of its
// gold items yet, which is then no error.
GroupedData reread_inputs(const StoredModel& model, const Options& given,
                          std::span<const OptionSpec> extra = {});
bool lacks_its_gold(const GroupedData& inputs);

}  // namespace crowd
