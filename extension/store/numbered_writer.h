#pragma once

#include <functional>

#include "extension/store/stored_parameters.h"

namespace crowd {

// What a fit stores under its workers' numbers, whether it is new or comes from format 1.
struct NumberedFit {
  std::int64_t fit;
  bool has_rows;  // As for FitRowWriter.
  Value group_key;
  FitState state;  // But for what it says of the parameters table.
  Value notes;
  const NumberedWorkers& workers;
  std::vector<std::uint32_t> worker_votes;
  const ValueList& classes;
  const Parameters& parameters;
  const Parameters& changes;
  // The rows of the confusion table in the order of `workers`, without fit and position.
  std::size_t confusion_rows;
  std::function<Value(std::size_t row, std::size_t column)> confusion_cell;
};

// Writes the tables of parameters, confusion, worker ids and fit state.
class NumberedWriter {
 public:
  explicit NumberedWriter(const Shadow& shadow);

  // Returns the hash of the parameters, for the fits table.
  std::int64_t write(const NumberedFit& fit, Runtime& runtime);

 private:
  // Returns the workers' mean record, for those who are new.
  std::vector<double> write_confusion(const NumberedFit& fit, Runtime& runtime);

  const Shadow& shadow_;
  FitRowWriter parameters_, confusion_, ids_;
  ShadowWriter state_;
};

}  // namespace crowd
