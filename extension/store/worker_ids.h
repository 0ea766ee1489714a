#pragma once

#include <optional>
#include <vector>

#include "extension/store/stored_model.h"

// A worker's number says where their rows lie in the other tables. They keep it until the group is
// written afresh, so that a worker who joins or leaves moves no other row.
namespace crowd {

// Today's workers of one group.
struct NumberedWorkers {
  // Without `kept`, they are numbered in order.
  explicit NumberedWorkers(const ValueList& workers, std::vector<std::uint32_t> kept = {});

  std::vector<WorkerId> in_stored_order() const;

  const ValueList& names;
  std::vector<std::uint32_t> numbers;
};

// The stored number of each of `workers`, or an unused one.
std::vector<std::uint32_t> keep_worker_numbers(const Shadow& shadow, const StoredFit& fit,
                                               const ValueList& workers, Runtime& runtime);

// The value under which a worker is indexed: the same in any letter case, and never NULL.
OwnedValue worker_lookup(const Value& worker);

// A row of the worker ids table.
struct KnownWorker {
  std::uint32_t number;
  OwnedValue name;
  std::uint32_t scanned_votes;  // 0 if only item updates have met them, so they have no parameters.
  std::int64_t parameters_hash;
};

// Finds single workers.
class WorkerIds {
 public:
  struct Match {
    std::optional<KnownWorker> worker;
    // They are unknown, but one in another letter case is known, which the fit's rule refuses.
    bool clashes = false;
  };

  explicit WorkerIds(const Shadow& shadow);

  Match find(const StoredFit& fit, const Value& name);
  // Throws if there is none.
  KnownWorker at(const StoredFit& fit, std::uint32_t number);
  // The first number after all that are in use.
  std::uint32_t next_number(const StoredFit& fit) const;

 private:
  const Shadow& shadow_;
  ShadowRows by_name_;
  std::optional<ShadowRows> by_number_;
};

}  // namespace crowd
