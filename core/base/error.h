#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace crowd {

enum class ErrorCode : std::uint8_t { invalid_input, over_limit, interrupted };

// The one error that core throws. Its message names the cause and the cure.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ErrorCode code = ErrorCode::invalid_input)
      : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace crowd
