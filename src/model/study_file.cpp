#include "model/study_file.hpp"

#include <algorithm>
#include <set>

#include "base/numbers.hpp"
#include "model/family.hpp"
#include "model/make_study.hpp"
#include "model/toml_file.hpp"

namespace isoflop {
namespace {

/// A value as it would be typed after its flag.
std::string item_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return format_exact(real->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  reject(R"(a value is a number, text such as "1e20:1e28:161", true or false, or an array of them)");
}

std::string list_text(const toml::node& node) {
  const toml::array* array = node.as_array();
  if (array == nullptr) return item_text(node);
  std::vector<std::string> items;
  for (const toml::node& item : *array) items.push_back(item_text(item));
  return join(items, ", ");
}

std::string setting_text(const toml::node& node) {
  if (!node.is_table()) return list_text(node);
  std::vector<std::string> assignments;
  for (const auto& [name, values] : *node.as_table())
    assignments.push_back(formatted("{}={}", name.str(), list_text(values)));
  return join(assignments, "\n");
}

/// One to a line, as a folder's name may hold commas.
std::string with_laws_beside(const toml::node& node, const std::filesystem::path& folder) {
  std::vector<std::string> typed;
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) typed.push_back(item_text(item));
  } else {
    typed.push_back(item_text(node));
  }
  std::string found;
  std::error_code unreadable;
  for (const std::string& item : typed) {
    for (const std::string_view law :
         split(item, std::filesystem::is_regular_file(folder / item, unreadable) ? '\n' : ',')) {
      const std::string lower = lowercase(law);
      const bool built_in = lower == "all" || is_builtin(lower);
      const bool is_path = law.find_first_of("./") != std::string_view::npos ||
                           std::filesystem::is_regular_file(folder / law, unreadable);
      found += (is_path && !built_in ? (folder / law).string() : std::string(law)) + '\n';
    }
  }
  return found;
}

}  // namespace

void add_study_file(const std::filesystem::path& path, const Options& known, const Options& wanted,
                    Request& request, Call& call) {
  const Request given = request;
  std::set<std::string> seen;
  for (const auto& [key, node] :
       read_toml(path, R"(put quotes round ranges and suffixes, as in unique-tokens = "4T")")) {
    blame(place_in(path, key.source()), [&, typed = key.str(), &node = node] {
      const std::string name = with_dashes(typed);
      if (node.is_table() && name != "constant" && name != "choose")
        reject("a study file has no sections; remove [{}]", typed);
      const Option* meant = find_option(known, name);
      if (meant == nullptr)
        reject("{} is not a key of a study; {}", in_quotes(typed), suggest(name, names_of(known)));
      if (!seen.insert(name).second) reject("{} is given twice", name);
      std::string text = name == "law" ? with_laws_beside(node, path.parent_path()) : setting_text(node);
      if (find_option(wanted, name) == nullptr || given.overrides(*meant)) return;
      request.set(name, std::move(text));
      call.typed_as[name] = typed;
    });
  }
}

Study read_study(const std::filesystem::path& path) {
  const Options options = scenario_options() + cube_options();
  Request request;
  Call call = current_call();
  add_study_file(path, options, options, request, call);
  const CallScope scope(call);
  return blame_study_file(path, [&] { return study_from(request); });
}

}  // namespace isoflop
