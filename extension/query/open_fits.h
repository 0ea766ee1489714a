#pragma once

#include <memory>
#include <string>

#include "extension/source/source.h"

// Relations that are open at once over one source, with the same options, share one reading of it.
// That takes proof that its rows are the same, so it serves only ordinary tables, in a schema that
// is being read and has no uncommitted change. A view may call any function.
namespace crowd {

class OpenFits {
 public:
  OpenFits(Connection& connection, const Kind& kind, const Relation& relation, const Source& source,
           const Options& given)
      : connection_(connection), kind_(kind), relation_(relation), source_(source), given_(given) {}

  // Null if no open relation has read the same.
  std::shared_ptr<const Analysis> find() const;
  // Others find it for as long as the caller's rows keep it.
  void offer(const std::shared_ptr<const Analysis>& analysis) const;

 private:
  // All that the reading depends on; empty if that cannot be told.
  std::string key() const;

  Connection& connection_;
  const Kind& kind_;
  const Relation& relation_;
  const Source& source_;
  const Options& given_;
};

}  // namespace crowd
