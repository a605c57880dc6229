// The man page and the shell's completion, made from the commands as they are declared.
#pragma once

#include <string>

namespace CLI {
class App;
}

namespace tare::cli {

std::string man_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);

}  // namespace tare::cli
