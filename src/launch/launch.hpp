#pragma once

// The program under mpirun or srun. One of with_mpi.cpp and without_mpi.cpp is linked.

#include <array>
#include <cstdlib>
#include <optional>
#include <string>

#include "sweep/team.hpp"

namespace isoflop::launch {

/// "OMPI_COMM_WORLD_SIZE=8", if a launcher says that it started several copies of this process.
inline std::optional<std::string> sign_of_other_ranks() {
  // SLURM_NTASKS is no sign: a batch script has it too.
  constexpr std::array<std::pair<const char*, int>, 5> signs{{{"OMPI_COMM_WORLD_SIZE", 1},
                                                              {"PMI_SIZE", 1},
                                                              {"MV2_COMM_WORLD_SIZE", 1},
                                                              {"SLURM_STEP_NUM_TASKS", 1},
                                                              {"PMIX_RANK", 0}}};
  for (const auto& [name, alone] : signs) {
    const char* value = std::getenv(name);
    if (value != nullptr && std::strtol(value, nullptr, 10) > alone) return std::string(name) + "=" + value;
  }
  return std::nullopt;
}

/// The ranks that this process is one of; null if it is alone. Throws InputError if it cannot join them.
Team* join_team();

/// Leaves the team, if there is one. A status other than 0 ends every rank.
void leave_team(int status);

}  // namespace isoflop::launch
