#include "extension/store/numbered_writer.h"

#include "core/ingest/spellings.h"
#include "extension/store/number_list.h"
#include "extension/store/stored_confusion.h"

namespace crowd {

NumberedWriter::NumberedWriter(const Shadow& shadow)
    : shadow_(shadow),
      parameters_(shadow, kParametersTable),
      confusion_(shadow, kConfusionTable),
      ids_(shadow, kWorkerIdsTable),
      state_(shadow, kFitStateTable) {}

std::vector<double> NumberedWriter::write_confusion(const NumberedFit& fit, Runtime& runtime) {
  const ValueList& names = fit.workers.names;
  const auto classes = static_cast<std::uint32_t>(fit.classes.size());
  const Interner class_ids = index_of(fit.classes);
  std::vector<double> mean;
  std::vector<StoredCell> cells;
  std::size_t row = 0;
  for (WorkerId worker = 0; worker < names.size(); ++worker) {
    cells.clear();
    for (; row < fit.confusion_rows && fit.confusion_cell(row, 0) == names[worker]; ++row) {
      runtime.poll(128);
      const ClassId truth = class_ids.find(fit.confusion_cell(row, 1));
      const ClassId given = class_ids.find(fit.confusion_cell(row, 2));
      if (truth >= classes || given >= classes) {
        throw shadow_.damage(kConfusionTable, "names an unknown class");
      }
      const Value probability = fit.confusion_cell(row, 3);
      const Value count = fit.confusion_cell(row, 4);
      cells.push_back({(std::uint64_t{truth} * classes) + given,
                       probability.is_null() ? 0 : probability.real(), count.real()});
      const std::uint64_t first = first_cell_of(fit.workers.numbers[worker], classes);
      confusion_.at(static_cast<std::int64_t>(first + cells.back().cell))
          << names[worker] << fit.classes[truth] << fit.classes[given] << probability << count;
    }
    const std::vector<double> record = record_of_cells(cells, classes, fit.worker_votes[worker]);
    runtime.poll(record.size());
    mean.resize(record.size());
    for (std::size_t at = 0; at < mean.size(); ++at) mean[at] += record[at];
  }
  if (row < fit.confusion_rows) throw shadow_.damage(kConfusionTable, "names an unknown worker");
  for (double& cell : mean) cell /= static_cast<double>(names.size());
  return mean;
}

std::int64_t NumberedWriter::write(const NumberedFit& fit, Runtime& runtime) {
  for (FitRowWriter* writer : {&parameters_, &confusion_, &ids_}) {
    writer->start(fit.fit, fit.has_rows);
  }
  std::string mean;
  append_number_list(mean, write_confusion(fit, runtime));
  const WrittenParameters written =
      write_parameters(parameters_, fit.parameters, fit.changes, fit.workers, runtime);
  for (const WorkerId worker : fit.workers.in_stored_order()) {
    runtime.poll(128);
    const Value name = fit.workers.names[worker];
    ids_.at(fit.workers.numbers[worker])
        << name << worker_lookup(name).view() << fit.worker_votes[worker]
        << written.worker_hashes[worker];
  }
  for (FitRowWriter* writer : {&parameters_, &confusion_, &ids_}) writer->finish(runtime);

  const FitState& state = fit.state;
  state_ << fit.fit << key_of(fit.group_key) << state.item_updates << state.items_hash
         << state.fitted_votes << state.scanned_votes << state.scanned_workers << state.provisional
         << written.shared_rows << written.worker_rows << written.shared_hash << fit.notes << mean;
  return written.hash;
}

}  // namespace crowd
