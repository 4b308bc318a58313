#pragma once

// Options that several commands take.

#include "commands/command.hpp"

namespace isoflop {

class Cube;
class Slice;

inline constexpr Option at_option{"at", "AXIS=LABEL",
                                  "The nearest label, or a range as AXIS=LOW:HIGH; join several with commas",
                                  "Options", Option::Several::repeated};
inline constexpr Option json_option{"json", "", "Print one JSON object, in full precision"};
inline constexpr Option threads_option{"threads", "N", "Threads to use [all cores]", "Options",
                                       Option::Several::for_all_rows};
inline constexpr Option force_option{"force", "", "Replace the output file if it exists"};
inline constexpr Option quiet_option{"quiet", "", "Print no progress and no summary"};

unsigned threads_of(const Request& request);

/// Where the solving is done.
const Options& backend_options();
SweepOptions backend_of(const Request& request);

/// What describes a model, for `predict`.
const Options& model_options();

/// What solve_table() and loss_of_table() take.
const Options& solve_options();
const Options& loss_options();

/// The slice that `at` selects, with a note of any nearest labels.
Slice slice_of(const Cube& cube, const Invocation& invocation);

/// The study that a request describes, with a note of any doubt about it.
Study study_of(const Invocation& invocation);
/// The files that a command reads, which its output must not replace.
std::vector<std::filesystem::path> inputs_of(const Invocation& invocation, const Study& study);

/// A study file may hold keys that do nothing, but an option that was typed must act.
bool is_typed(const Request& request, std::string_view name);
void require_effect(const Request& request, std::string_view name, bool acts, std::string_view marked_need);

}  // namespace isoflop
