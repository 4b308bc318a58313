#include "cli/serve/serve.hpp"
#include "explore/page.hpp"

namespace isoflop::cli {

void serve(const explore::Site& /*site*/, const Serving& /*serving*/,
           const std::function<void(const std::string&)>& /*announce*/) {
  explore::require_explorer();
}

}  // namespace isoflop::cli
