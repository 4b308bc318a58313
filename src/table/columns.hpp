#pragma once

// Which column of a table is which.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "isoflop/runs.hpp"

namespace isoflop {

enum class Role : std::uint8_t { params, tokens, compute, loss, unique_tokens, run };
inline constexpr std::array<const char*, 6> role_names{"params", "tokens",        "compute",
                                                       "loss",   "unique_tokens", "run"};

using Header = std::vector<std::string>;

/// How many roles a row would fill if it were the header.
int roles_named_by(const Header& row, const TableOptions& options);

/// The column that the user names, in any letter case.
std::size_t column_named(const Header& header, std::string_view name);

/// The column for a role, if there is one. Several candidates are an InputError that lists them.
std::optional<std::size_t> column_for(Role role, const Header& header, const TableOptions& options);

/// What a header says that its numbers are in: 1e9 for "tokens (B)" or "total_gflops".
double unit_of(std::string_view heading);

/// Whether the table counts training steps, so that its rows may be checkpoints.
bool counts_steps(const Header& header);

}  // namespace isoflop
