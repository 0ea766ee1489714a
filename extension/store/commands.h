#pragma once

#include <cstdint>

#include "extension/store/stored_model.h"

namespace crowd {

enum class Command : std::uint8_t { create, refresh, update };

// Creates the shadow tables and fits.
void create_model(const Shadow& shadow, const Definition& definition);

// Reads and fits first, and only then writes, between the clearing and the setting of `complete`.
void run_command(const Shadow& shadow, Command command);

}  // namespace crowd
