#pragma once

#include <filesystem>

#include "base/call.hpp"
#include "base/text.hpp"
#include "model/request.hpp"

namespace isoflop {

/// Adds to a request what a study file says of anything that it leaves open, and tells `call` how the file
/// spells it. The file's keys are the names of `known`; those that are not `wanted` are passed over. Law
/// files are found beside it.
void add_study_file(const std::filesystem::path& path, const Options& known, const Options& wanted,
                    Request& request, Call& call);

/// Runs `work`, and names the file in an error about one of its keys.
template <class Work>
auto blame_study_file(const std::filesystem::path& path, Work work) try {
  return work();
} catch (const InputError& error) {
  if (!current_call().typed_as.contains(error.option())) throw;
  throw InputError(formatted("{}: {}", in_quotes(path.string()), error.what()), error.option());
}

}  // namespace isoflop
