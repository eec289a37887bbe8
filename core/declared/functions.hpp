// What a Python function is called with at one point. The package in scripts/python reads this JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "declared/scope.hpp"

namespace warpsweep {

// These throw InputError. Their "buffers" have types and shapes, and the worker adds the addresses.
nlohmann::json call_of(const DeclaredFunction& function, const fs::path& module, Scope& scope);
nlohmann::json call_to_fill(const DeclaredBuffer& buffer, const fs::path& module, Scope& scope);

// The inputs that are ready by the time that a function fills this one.
Strings inputs_made_before(const DeclaredBuffer& buffer, const Declaration& declaration);

}  // namespace warpsweep
